import { allowedFingerprints, setAllowed } from "../../app/sharing/secrets.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Let a false alarm of the secret scan pass, or list those that do",
  details: "A fingerprint stands for one exact value, which may then leave this machine from any session.",
  arguments: { fingerprints: { describe: "From the message that stopped a push", optional: true, rest: "list" } },
  options: { revoke: { type: "flag", describe: "Treat them as secrets again" } },
  async run({ app }, { fingerprints, revoke }) {
    if (fingerprints.length > 0) setAllowed(app, fingerprints, !revoke);
    return allowedFingerprints(app);
  },
  render: (allowed) => (allowed.length > 0 ? `Allowed: ${allowed.join(" ")}` : "No fingerprint is allowed."),
});
