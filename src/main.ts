import type { Dialogs } from "./app/interaction.ts";
import { runShell } from "./cli/shell.ts";
import type { FrontEnds } from "./commands/command.ts";

const frontEnds: FrontEnds = {
  chat: async (context, options) => (await import("./tui/index.ts")).runChat(context, options),
  web: async (context, options) => (await import("./web/index.ts")).startServer(context, options),
  acp: async (context) => (await import("./acp/index.ts")).serveAcp(context),
  mcp: async (context) => (await import("./mcp/index.ts")).serveMcp(context),
};

const terminal = async (): Promise<Dialogs> => (await import("./tui/shell-dialogs.ts")).shellDialogs(process.env);

const dialogs: Dialogs = {
  confirm: async (question, detail) => (await terminal()).confirm(question, detail),
  pick: async (picker) => (await terminal()).pick(picker),
  input: async (question, options) => (await terminal()).input(question, options),
  permit: async (request, signal) => (await terminal()).permit(request, signal),
};

void runShell(process.argv.slice(2), { env: process.env, frontEnds, dialogs }).then((code) => {
  process.exitCode = code;
});
