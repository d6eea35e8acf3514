// Runs in workerd.

/** Does the work, and has the fault strike before or after it takes effect. */
export async function suffer({ kind, when, milliseconds }, work, abort) {
  const strike = async () => {
    if (milliseconds > 0) await scheduler.wait(milliseconds);
    if (kind === "abort") abort();
    if (kind !== "delay") throw new Error("an injected fault");
  };
  if (when === "before") await strike();
  const result = await work();
  if (when === "after") await strike();
  return result;
}
