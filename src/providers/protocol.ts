// What the two APIs have in common.
import type { Attachment, ToolCall, Usage } from "../core/message.ts";
import type { ModelEvent, ModelRequest } from "../core/model.ts";
import type { Target } from "./target.ts";

/** A reply as far as it has come. */
export class Draft {
  text = "";
  reasoning = "";
  calls: ToolCall[] = [];
  replay: unknown;
  usage: Usage | undefined;
  /** As billed, where the server says. */
  cost: number | undefined;
  /** Set only by the event that marks a finished reply. */
  end: "done" | "length" | "filtered" | undefined;
  private readonly onEvent: (event: ModelEvent) => void;

  constructor(onEvent: (event: ModelEvent) => void) {
    this.onEvent = onEvent;
  }

  add(type: "text" | "reasoning", delta: unknown): void {
    if (typeof delta !== "string" || !delta) return;
    this[type] += delta;
    this.onEvent({ type, delta });
  }

  count(figures: Record<keyof Usage, unknown>): void {
    const reported = Object.entries(figures).filter(([, value]) => Number.isSafeInteger(value) && Number(value) >= 0);
    // Some servers fill in zeros for what they did not count.
    if (reported.some(([, value]) => value)) this.usage = Object.fromEntries(reported);
  }
}

export interface Protocol {
  path: string;
  body(target: Target, request: ModelRequest): object;
  /** Returns what takes each event of one stream. */
  reader(draft: Draft, target: Target): (event: never) => void;
}

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

export function imageKey({ name, data }: Attachment): string {
  return `${data.length} ${name}`;
}

/** A message's text and its images as data URLs. The text names each image that this model cannot be shown. */
export function withImages(
  target: Target,
  message: { text: string; images?: Attachment[] },
): { text: string; urls: string[] } {
  const lines = message.text ? [message.text] : [];
  const urls: string[] = [];
  for (const image of message.images ?? []) {
    if (
      target.settings.images !== false &&
      IMAGE_TYPES.includes(image.mime) &&
      !target.refusedImages.has(imageKey(image))
    ) {
      urls.push(`data:${image.mime};base64,${Buffer.from(image.data).toString("base64")}`);
    } else lines.push(`[The image ${image.name} is left out: this model cannot view it.]`);
  }
  return { text: lines.join("\n"), urls };
}

export function cacheKey({ refused }: Target, request: ModelRequest): string | undefined {
  return refused.has("cache") ? undefined : request.cacheKey?.slice(-64);
}
