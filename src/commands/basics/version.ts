import manifest from "../../../package.json" with { type: "json" };
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Print the version",
  run: async () => ({ version: manifest.version }),
  render: ({ version }) => version,
});
