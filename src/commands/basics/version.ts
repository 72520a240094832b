import manifest from "../../../package.json" with { type: "json" };
import { FORMAT } from "../../store/format/version.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Print the version",
  run: async () => ({ version: manifest.version, format: FORMAT }),
  render: ({ version }) => version,
});
