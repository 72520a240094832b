import { pickOne } from "../../app/interaction.ts";
import { describeEntry } from "../../app/timeline/tree.ts";
import { checkoutTarget } from "../../app/timeline/undo.ts";
import type { Session } from "../../store/session.ts";
import { type CommandContext, defineCommand } from "../command.ts";
import { type Arrival, FILES_OPTION, renderArrival, stillSession, travel } from "./travel.ts";

export default defineCommand({
  summary: "Go to a branch, tag or commit",
  details: "Where no branch ends at the commit, one is made, which goes again if it is left unused.",
  arguments: { rev: { describe: "Where to go", optional: true, rest: "text" } },
  options: FILES_OPTION,
  async run(context, { rev, files }) {
    return checkout(context, rev ?? (await pickBranch(context, await context.session())), files);
  },
  render: renderArrival,
});

export async function checkout(context: CommandContext, revision: string, files: boolean): Promise<Arrival> {
  // A mistyped name must not cost the run.
  checkoutTarget(await context.session(), revision);
  const session = await stillSession(context);
  const to = checkoutTarget(session, revision);
  return travel(context, { to: () => to, filesAt: files ? to.commit : undefined });
}

function pickBranch({ ui }: CommandContext, session: Session): Promise<string> {
  const choices = Array.from(session.branches(), ([name, tip]) => {
    return { value: name, label: name, detail: describeEntry(session.history.entry(tip), 80) };
  });
  const selected = choices.findIndex(({ value }) => value === session.branch);
  return pickOne(ui, { title: "Go to which branch", choices, selected }, "Name one: `checkout REV`.");
}
