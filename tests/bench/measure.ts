// How a figure is taken.

import { folderWith } from "../support/index.ts";
import type { Call, Side } from "./client.ts";
import { bare, microseconds, TIME_UNIT, type Running, type Starter } from "./runtime.ts";

export interface Pair<T> {
  ours: T;
  peer: T;
}

/** One line of the output. A ratio above 1 means that Pressgate is ahead. */
export interface Row {
  case: string;
  ours: number;
  peer: number | null;
  unit: string;
  ratio: number | null;
}

export const ROUNDS = 5;
const STARTS = 9;

export async function both<T, U>({ ours, peer }: Pair<T>, make: (side: T, name: Side) => U | Promise<U>): Promise<Pair<U>> {
  return { ours: await make(ours, "ours"), peer: await make(peer, "peer") };
}

export function cost(name: string, { ours, peer }: Pair<number>, unit: string = TIME_UNIT): Row {
  return { case: name, ours, peer, unit, ratio: peer / ours };
}

export function quality(name: string, { ours, peer }: Pair<number>, unit: string): Row {
  return { case: name, ours, peer, unit, ratio: ours / peer };
}

export function alone(name: string, ours: number, unit: string): Row {
  return { case: name, ours, peer: null, unit, ratio: null };
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
}

export async function timeOf(pid: number, work: () => Promise<unknown>): Promise<number> {
  const before = microseconds(pid);
  await work();
  return microseconds(pid) - before;
}

/** The sides take turns, so that whatever else the machine is doing falls on both. Gives each side's median. */
export async function inTurns<T>(sides: Pair<T>, rounds: number, measure: (side: T, round: number, name: Side) => Promise<number>): Promise<Pair<number>> {
  const taken: Pair<number[]> = { ours: [], peer: [] };
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? (["peer", "ours"] as const) : (["ours", "peer"] as const)) {
      taken[side].push(await measure(sides[side], round, side));
    }
  }
  return both(taken, (values) => percentile(values, 0.5));
}

/** The time of one call, once `warmUp` has filled the caches and the compilers are done. No call is made twice. */
export async function warm(sides: Pair<Running>, warmUp: Call[], calls: Call[]): Promise<Pair<number>> {
  await both(sides, ({ client }, side) => client.run(warmUp, side));
  return inTurns(sides, ROUNDS, async ({ client, pid }, round, side) => {
    const share = calls.filter((_, index) => index % ROUNDS === round);
    return (await timeOf(pid, () => client.run(share, side))) / share.length;
  });
}

/** The time of the first call to a new isolate, in a new process so that no compiled code is shared. */
export function cold(sides: Pair<Starter>, calls: Call[]): Promise<Pair<number>> {
  return inTurns(sides, calls.length, async (start, round, side) => {
    await using running = await start();
    return await timeOf(running.pid, () => running.client.run([calls[round]], side));
  });
}

/** The time of a new process, from its start to the end of these calls. */
export async function timeFromStart(start: Starter, calls: Call[] = [], side: Side = "ours"): Promise<number> {
  const before = TIME_UNIT === "µs CPU" ? 0 : performance.now() * 1000;
  await using running = await start();
  await running.client.run(calls, side);
  return microseconds(running.pid) - before;
}

/** workerd parses a Worker and runs its global scope before it listens. The default is an empty Worker. */
export async function timeToListen(folder: string = folderWith({ "index.js": "export default { fetch: () => new Response() };" })): Promise<number> {
  const [start, times] = [await bare({ folder, values: new Map() }), [] as number[]];
  for (let round = 0; round < STARTS; round++) times.push(await timeFromStart(start));
  return percentile(times, 0.5);
}
