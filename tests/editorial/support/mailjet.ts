// Mailjet's REST API, as its guides (github.com/mailjet/api-documentation) and the types of its
// Node.js SDK (github.com/mailjet/mailjet-apiv3-nodejs) describe it. It sends no mail.

import { StandIn, type Reply, type Route } from "./stand-in.ts";

export interface Draft {
  fields: Record<string, any>;
  content: { "Html-part"?: string; "Text-part"?: string };
  date?: Date;
  /** Mailjet lets a draft that is programmed be scheduled again. */
  timesScheduled: number;
}

/** Mailjet refuses a date that is "too close", and does not say how close that is. */
const LEAST_NOTICE = 30_000;

const rows = (status: number, Data: unknown[]): Reply => [status, { Count: Data.length, Data, Total: Data.length }];
const firstPage = <Row>(all: Row[], query: URLSearchParams): Row[] =>
  all.slice(0, Math.min(Number(query.get("Limit") ?? 10), 1000));
const at = (method: string, path: string): RegExp =>
  new RegExp(`^${method} /v3/REST/${path.replace("ID", "([^/]+)")}$`);
const statusOf = ({ date }: Draft): number => (!date ? 0 : date > new Date() ? 1 : 2);

export class Mailjet extends StandIn {
  /** By list, then by address: whether that contact has unsubscribed. */
  readonly lists = new Map<number, Map<string, boolean>>();
  /** Each one's id is its index plus one. */
  readonly drafts: Draft[] = [];
  protected readonly authorization: string;
  readonly #keys: { api_key: string; secret_key: string };

  /** Each list starts with two subscribers, the fewest that a campaign can go to. */
  constructor(account: string = "account", listIds: number[] = [1, 2]) {
    super();
    this.#keys = { api_key: `${account}-public`, secret_key: `${account}-private` };
    this.authorization = `Basic ${btoa(`${account}-public:${account}-private`)}`;
    for (const id of listIds) this.lists.set(id, new Map([["a@example.org", false], ["b@example.org", false]]));
  }

  /** Its part of the tenant's secret. */
  get settings(): object {
    return { ...this.#keys, url: this.origin };
  }

  scheduledFor(list: number): Draft[] {
    return this.drafts.filter((draft) => draft.fields.ContactsListID === list && draft.date);
  }

  protected error(StatusCode: number, ErrorMessage: string): Reply {
    return [StatusCode, { ErrorInfo: "", ErrorMessage, StatusCode }];
  }

  protected readonly routes: Route[] = [
    { name: "lists", pattern: at("GET", "contactslist"), answer: (_id, _body, query) => this.#lists(query) },
    { name: "lists_of", pattern: at("GET", "contact/ID/getcontactslists"), answer: this.#listsOf.bind(this) },
    { name: "manage", pattern: at("POST", "contactslist/ID/managecontact"), answer: this.#manage.bind(this) },
    { name: "create_draft", pattern: at("POST", "campaigndraft"), answer: (_id, body) => this.#create(body) },
    this.#onDraft("read_status", at("GET", "campaigndraft/ID"), (draft) => rows(200, [this.#shown(draft)])),
    this.#onDraft("set_content", at("POST", "campaigndraft/ID/detailcontent"), (draft, body) => {
      draft.content = body;
      return rows(201, [body]);
    }),
    this.#onDraft("schedule", at("POST", "campaigndraft/ID/schedule"), (draft, body) => this.#schedule(draft, body)),
    this.#onDraft("cancel_schedule", at("DELETE", "campaigndraft/ID/schedule"), (draft) => {
      if (statusOf(draft) !== 1) return this.error(400, "The draft is not programmed");
      draft.date = undefined;
      return [204];
    }),
  ];

  #onDraft(name: string, pattern: RegExp, act: (draft: Draft, body: any) => Reply): Route {
    const answer = (id: string, body: unknown): Reply => {
      const draft = this.drafts[Number(id) - 1];
      return draft ? act(draft, body) : this.error(404, "Object not found");
    };
    return { name, pattern, answer };
  }

  #subscribers(list: number): number {
    return [...(this.lists.get(list)?.values() ?? [])].filter((hasLeft) => !hasLeft).length;
  }

  #lists(query: URLSearchParams): Reply {
    const ids = firstPage([...this.lists.keys()], query);
    return rows(200, ids.map((ID) => ({ ID, IsDeleted: false, SubscriberCount: this.#subscribers(ID) })));
  }

  #listsOf(email: string, _body: unknown, query: URLSearchParams): Reply {
    const theirs = firstPage([...this.lists].filter(([, contacts]) => contacts.has(email)), query);
    if (theirs.length === 0) return this.error(404, "Object not found");
    return rows(200, theirs.map(([ListID, contacts]) => ({ ListID, IsActive: true, IsUnsub: contacts.get(email) })));
  }

  #manage(id: string, { Email, Action }: Record<string, string>): Reply {
    const contacts = this.lists.get(Number(id));
    if (!contacts) return this.error(404, "Object not found");
    const hasLeft = { addforce: false, addnoforce: contacts.get(Email) ?? false, unsub: true }[Action];
    if (!Email || hasLeft === undefined) return this.error(400, "Object properties invalid");
    contacts.set(Email, hasLeft);
    return rows(201, [{ Email, Action, Name: "", Properties: {} }]);
  }

  #create(fields: Draft["fields"]): Reply {
    const missing = ["Locale", "Sender", "SenderEmail", "Subject", "ContactsListID"].find((name) => !fields[name]);
    if (missing) return this.error(400, `${missing} is required`);
    if (!this.lists.has(fields.ContactsListID)) return this.error(400, "Invalid ContactsListID");
    this.drafts.push({ fields, content: {}, timesScheduled: 0 });
    return rows(201, [this.#shown(this.drafts.at(-1)!)]);
  }

  #shown(draft: Draft): object {
    return { ...draft.fields, ID: this.drafts.indexOf(draft) + 1, Status: statusOf(draft) };
  }

  #schedule(draft: Draft, body: { Date: string }): Reply {
    const [date, parts] = [new Date(body.Date), Object.values(draft.content)];
    if (statusOf(draft) > 1) return this.error(400, "The draft has been sent");
    if (!parts.some(Boolean)) return this.error(400, "The draft has no content");
    if (!parts.every((part) => part.includes("[[UNSUB_LINK_"))) return this.error(400, "No link to unsubscribe");
    if (this.#subscribers(draft.fields.ContactsListID) < 2) return this.error(400, "The list has too few subscribers");
    if (!(date.getTime() > Date.now() + LEAST_NOTICE)) return this.error(400, "The date is past or too close");
    Object.assign(draft, { date, timesScheduled: draft.timesScheduled + 1 });
    return rows(201, [{ Status: "programmed" }]);
  }
}
