import { type MessageJson, messageJson } from "../../app/chat/json.ts";
import { describeEntry } from "../../app/timeline/tree.ts";
import { findRevision } from "../../app/timeline/undo.ts";
import { shortId } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { formatAge } from "../quantities.ts";
import { bold, dim, table, yellow } from "../style.ts";

const SHOWN_IN_CHAT = 30;

export default defineCommand({
  summary: "List a branch's commits, newest first",
  arguments: { rev: { describe: "Where to start; by default the present commit", optional: true, rest: "text" } },
  options: { limit: { type: "number", short: "n", describe: `At most this many; in the chat, ${SHOWN_IN_CHAT}` } },
  async run(context, { rev = "HEAD", limit }) {
    const session = await context.session();
    const most = limit ?? (context.surface === "chat" ? SHOWN_IN_CHAT : Infinity);
    const commits: (MessageJson & { subject: string; time: string })[] = [];
    for (const entry of session.history.walk(findRevision(session, rev))) {
      if (commits.length >= most) {
        if (limit === undefined) context.ui.notice(`These are the newest ${most}; -n shows more.`);
        break;
      }
      const time = new Date(entry.message.time).toISOString();
      commits.push({ ...messageJson(entry), subject: describeEntry(entry, 100), time });
    }
    return commits;
  },
  render: (commits) =>
    table(
      commits.map(({ commit, kind, subject, time }) => [
        yellow(shortId(commit)),
        dim(formatAge(Date.parse(time))),
        kind === "user" ? bold(subject) : subject,
      ]),
    ),
});
