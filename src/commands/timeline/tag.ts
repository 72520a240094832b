import { shortId } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { AT_OPTION, createFromWords, NAME_ARGUMENT, type Ref, refOf, renderRefs } from "./refs.ts";

export default defineCommand({
  summary: "List the tags, or name a commit",
  arguments: NAME_ARGUMENT,
  options: AT_OPTION,
  async run(context, { name: words, at }): Promise<Ref | Ref[]> {
    const session = await context.session();
    if (words.length > 0) return createFromWords(session, "tag", words, at);
    return Array.from(session.tags(), ([name, commit]) => refOf(session, name, commit));
  },
  render: (result) =>
    Array.isArray(result) ? renderRefs(result) || "No tags." : `Tagged ${shortId(result.commit)} as ${result.name}.`,
});
