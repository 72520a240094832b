import { findRefName, renameBranch } from "../../app/timeline/branches.ts";
import { CoppiceError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { AT_OPTION, createFromWords, NAME_ARGUMENT, type Ref, refOf, renderRefs } from "./refs.ts";
import { stillSession } from "./travel.ts";

export default defineCommand({
  summary: "List, create or rename branches",
  details: "`branch --rename NEW` renames the active branch, and `branch --rename OLD NEW` another.",
  arguments: NAME_ARGUMENT,
  options: { ...AT_OPTION, rename: { type: "flag", short: "m", describe: "Rename a branch" } },
  async run(context, { name: words, at, rename }): Promise<Ref | Ref[]> {
    const session = await context.session();
    if (rename) {
      const [first, ...rest] = words;
      if (first === undefined)
        throw new CoppiceError("usage", "NAME is missing", { hint: "Usage: branch --rename [OLD] NEW" });
      const old = rest.length > 0 ? findRefName(session.branches().keys(), first) : undefined;
      if ((old ?? session.branch) === session.branch) await stillSession(context);
      const name = renameBranch(context.app.store, session, old ?? session.branch, (old ? rest : words).join(" "));
      return refOf(session, name, session.resolve(name));
    }
    if (words.length > 0) return createFromWords(session, "branch", words, at);
    return Array.from(session.branches(), ([name, tip]) => ({
      ...refOf(session, name, tip),
      active: name === session.branch,
    }));
  },
  render(result, { rename }) {
    if (Array.isArray(result)) return renderRefs(result);
    const { name, commit } = result;
    return rename
      ? `Renamed to ${name}.`
      : `Made branch ${name} at ${shortId(commit)}. \`checkout ${name}\` goes there.`;
  },
});
