import { type Context, Hono } from "hono";
import * as z from "zod";
import { type Overview, tipsOf } from "../app/view/data.ts";
import { clip, overviewOf, viewMessage, viewNode } from "../app/view/messages.ts";
import { graphPage, laterCommit, transcriptPage } from "../app/view/paging.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Session } from "../store/session.ts";
import type { Chats } from "./chats.ts";
import type { Activity } from "./live-chat.ts";
import { checked, readBody } from "./requests.ts";

const Commit = z.string().regex(/^[0-9a-f]{40}$/, "Not a whole commit id");

export interface LiveOverview extends Overview {
  /** Of a turn or command that this server is running. */
  activity?: Activity;
  /** Whether any process has a turn under way. */
  busy?: boolean;
}

/** What the page reads. These routes change with it, and are no part of the public API. */
export function viewRoutes(chats: Chats): Hono {
  const { store } = chats.app;
  const view = new Hono();
  const open = (c: Context): Session => store.open(c.req.param("session") ?? "");
  const commitOf = (c: Context): string => checked(c.req.param("commit"), Commit);

  view.get("/:session", (c) => {
    const session = open(c);
    const activities = chats.busyIn(session.id).map((live) => live.watch());
    const activity = activities.find(({ permissions }) => permissions.length > 0) ?? activities[0];
    const busy = store.turns.busySessions().has(session.id);
    return c.json({ ...overviewOf(session), activity, busy } satisfies LiveOverview);
  });

  view.get("/:session/transcript/:commit", (c) => {
    const { history } = open(c);
    const page = transcriptPage((commit) => history.entry(commit), commitOf(c), c.req.query("until"));
    return c.json(page.map((entry) => clip(viewMessage(history, entry))));
  });

  view.post("/:session/graph", async (c) => {
    const from = await readBody(c, z.array(Commit));
    const { history } = open(c);
    return c.json(graphPage((commit) => viewNode(history.entry(commit)), from));
  });

  view.get("/:session/later/:commit", (c) => {
    const session = open(c);
    return c.json(laterCommit((commit) => session.history.entry(commit), tipsOf(overviewOf(session)), commitOf(c)));
  });

  view.get("/:session/message/:commit", (c) => {
    const { history } = open(c);
    return c.json(viewMessage(history, history.entry(commitOf(c))));
  });

  // Never under its own type: an attachment that is HTML or SVG must not become a page of this origin.
  view.get("/:session/message/:commit/:index", (c) => {
    const attachment = open(c).history.entry(commitOf(c)).message.attachments?.[Number(c.req.param("index"))];
    if (!attachment) throw new CoppiceError("not-found", "That message has no such attachment");
    return c.body(new Uint8Array(attachment.data), 200, { "Content-Type": "application/octet-stream" });
  });

  return view;
}
