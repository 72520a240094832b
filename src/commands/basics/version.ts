import { VERSION } from "../../app/version.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Print the version",
  run: async () => ({ version: VERSION }),
  render: ({ version }) => version,
});
