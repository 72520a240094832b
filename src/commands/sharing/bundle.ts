import { writeBundle } from "../../app/sharing/share.ts";
import { defineCommand } from "../command.ts";
import { COPY_OPTIONS } from "./common.ts";

export default defineCommand({
  summary: "Write a session to one git bundle file, which `pull` accepts",
  arguments: { path: { describe: "By default <id>.bundle in this folder", optional: true } },
  options: COPY_OPTIONS,
  async run(context, input) {
    const { id } = await context.session();
    return { id, path: await writeBundle(context, id, input.path ?? ".", input) };
  },
  render: ({ path }) => path,
});
