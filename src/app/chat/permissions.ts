import { literalPattern } from "../../core/text.ts";
import type { PermissionAnswer, PermissionRequest } from "../../core/tool.ts";
import type { App } from "../app.ts";
import type { Interaction } from "../interaction.ts";

/** With one of these, a command can run more than its start suggests. */
const SHELL_SYNTAX = /[;&|<>`$(){}\n\r]/;

export interface PermissionOptions {
  /** Allows whatever no rule denies. */
  yes?: boolean;
  /** Why every single command must be asked about, whatever `yes` and the rules say. */
  askEveryCommand?: string;
}

/** What "always" would cover, for a front end to show. */
export function scopeOfAlways({ action, target }: PermissionRequest): string {
  return action === "edit" ? "all edits" : action === "shell" ? "all commands" : target;
}

/** Decides what tools may do. Grants live in memory only, so no session carries any. */
export class Permissions {
  readonly #app: App;
  readonly #ui: Interaction;
  readonly #options: PermissionOptions;
  readonly #granted = new Set<string>();
  /** One question at a time; an "always" may answer those that wait behind it. */
  #asking: Promise<unknown> = Promise.resolve();

  constructor(app: App, ui: Interaction, options: PermissionOptions) {
    this.#app = app;
    this.#ui = ui;
    this.#options = options;
  }

  decide(request: PermissionRequest, signal: AbortSignal): Promise<PermissionAnswer> {
    const answer = this.#asking.then(() => this.#decide(request, signal));
    this.#asking = answer.catch(() => {});
    return answer;
  }

  forgetGrants(): void {
    this.#granted.clear();
  }

  async #decide(request: PermissionRequest, signal: AbortSignal): Promise<PermissionAnswer> {
    const { allow = [], deny = [] } = (await this.#app.config()).permissions ?? {};
    const denial = deny.find((rule) => denies(rule, request));
    if (denial) return { allow: false, reason: `The rule "${denial}" in the config forbids it.` };

    const mustAsk = request.action === "shell" ? this.#options.askEveryCommand : undefined;
    const grant = `${request.action} ${scopeOfAlways(request)}`;
    const isAllowed = this.#options.yes || this.#granted.has(grant) || allow.some((rule) => allows(rule, request));
    if (isAllowed && !mustAsk) return { allow: "once" };
    if (signal.aborted) return { allow: false };

    const { permit } = this.#ui.dialogs;
    if (!permit) {
      const remedy = mustAsk ?? "Use --yes, or add a rule to permissions.allow in the config.";
      this.#ui.notice(`Denied, as nobody can be asked: ${request.action} ${request.target}. ${remedy}`, "warning");
      return { allow: false, reason: "It needs approval, and the user cannot be asked in this run." };
    }
    const answer = await permit(mustAsk ? { ...request, detail: mustAsk } : request, signal);
    if (answer.allow === "always") this.#granted.add(grant);
    return answer;
  }
}

/** A `*` never stands for shell syntax, so `shell npm *` does not allow `npm test; rm -r .`. */
function allows(rule: string, request: PermissionRequest): boolean {
  const isCompound = request.action === "shell" && SHELL_SYNTAX.test(request.target);
  if (isCompound) return ["shell", "shell *", `shell ${request.target}`].includes(rule);
  return matches(rule, request.action, request.target);
}

export function denies(rule: string, { action, target }: PermissionRequest): boolean {
  const parts = action === "shell" ? target.split(SHELL_SYNTAX) : [];
  return [target, ...parts].some((part) => matches(rule, action, part.trim()));
}

function matches(rule: string, action: string, target: string): boolean {
  const literals = rule.split(/\*+/).map(literalPattern);
  return rule === action || new RegExp(`^${literals.join(".*")}$`, "s").test(`${action} ${target}`);
}
