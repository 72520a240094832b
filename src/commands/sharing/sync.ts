import { sync } from "../../app/sharing/sync.ts";
import { defineCommand } from "../command.ts";
import { anyFailed, COPY_OPTIONS, REMOTE, remoteFor, renderReports, report } from "./common.ts";

export default defineCommand({
  summary: "Pull what is new on a git remote, and push the sessions already shared with it",
  details: "New sessions find their project by its git identity. One that was deleted here does not come back.",
  arguments: { remote: REMOTE },
  options: { all: { type: "flag", describe: "Push every session on this machine" }, ...COPY_OPTIONS },
  run: async (context, input) => report(context.ui, await sync(context, await remoteFor(context, input.remote), input)),
  render: renderReports,
  failed: anyFailed,
});
