import { examineSessions, examineSetUp, type Finding } from "../../app/sessions/doctor.ts";
import { describeError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../command.ts";
import { bold, dim, green, red, yellow } from "../style.ts";

export default defineCommand({
  summary: "Check every session and the set-up, and repair what is damaged",
  details:
    "With -s, only that session. It asks before it repairs, and keeps every file that it replaces. " +
    "Exits with 1 while there is damage.",
  options: { repair: { type: "flag", describe: "Repair without asking, as --yes does" } },
  async run({ app, chat, ui, reference, signal, yes }, { repair }) {
    const { store } = app;
    const ids = reference === undefined ? store.catalogue.entries().map(({ id }) => id) : [store.find(reference)];
    const examined = [...(await examineSetUp(app)), ...(await examineSessions(app, ui, ids, signal))];
    ui.progress(undefined);
    const repairable = examined.filter((one) => one.repair);
    const detail = repairable.map(({ finding }) => `${finding.subject}: ${finding.problems.join("; ")}`).join("\n");
    const agreed = repairable.length > 0 && (yes || repair || (await ui.dialogs.confirm?.("Repair this?", detail)));

    const findings: Finding[] = [];
    for (const { finding, repair } of examined) {
      const failure = (error: unknown): Finding => ({ ...finding, repairs: [`Not repaired: ${describeError(error)}`] });
      const outcome = agreed && repair ? await repair().catch(failure) : finding;
      findings.push(outcome);
      const wasMended = finding.status === "damaged" && outcome.status === "repaired";
      if (wasMended && chat.session?.id === finding.subject) await chat.open(store.open(finding.subject));
    }
    const ok = findings.every(({ status }) => status !== "damaged" && status !== "unreadable");
    return { ok, sessions: ids.length, findings, repairable: agreed ? 0 : repairable.length };
  },
  failed: ({ ok }) => !ok,
  render({ ok, sessions, findings, repairable }) {
    const verdict = ok
      ? `${findings.some(({ status }) => status === "repaired") ? "all is well now" : "all is well"}`
      : "there is damage";
    const next = repairable > 0 ? " `coppice doctor --repair` mends what it can, and deletes no data." : "";
    return [...findings.map(renderFinding), `Checked ${plural(sessions, "session")}: ${verdict}.${next}`].join("\n");
  },
});

function renderFinding({ subject, status, problems, repairs = [] }: Finding): string {
  const colour = status === "repaired" ? green : status === "damaged" || status === "unreadable" ? red : yellow;
  const lines = [...problems, ...repairs.map((repair) => dim(`→ ${repair}`))];
  return [`${bold(subject)} ${colour(status)}`, ...lines].join("\n  ");
}
