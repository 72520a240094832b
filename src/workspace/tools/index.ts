import type { PreparedCall, Tool, ToolContext } from "../../core/tool.ts";
import type { WorkspaceOptions } from "../options.ts";
import { mask } from "../secrets.ts";
import { checkArguments, EDIT, GLOB, GREP, READ, SHELL, type Spec, WRITE } from "./specs.ts";

type Prepare<Input> = (options: WorkspaceOptions, input: Input, context: ToolContext) => PreparedCall;

/** Each tool's code loads when it is first called. */
export function workspaceTools(options: WorkspaceOptions): Tool[] {
  const tool = <Input>(spec: Spec, load: () => Promise<Prepare<Input>>): Tool => ({
    ...spec,
    async prepare(input: unknown, context: ToolContext): Promise<PreparedCall> {
      const call = (await load())(options, checkArguments(spec, input) as Input, context);
      return { ...call, run: () => call.run().then((outcome) => ({ ...outcome, text: mask(options, outcome.text) })) };
    },
  });
  return [
    tool(READ, async () => (await import("./read.ts")).prepareRead),
    tool(WRITE, async () => (await import("./change.ts")).prepareWrite),
    tool(EDIT, async () => (await import("./change.ts")).prepareEdit),
    tool(SHELL, async () => (await import("../shell/command.ts")).prepareShell),
    tool(GREP, async () => (await import("./search.ts")).prepareGrep),
    tool(GLOB, async () => (await import("./search.ts")).prepareGlob),
  ];
}
