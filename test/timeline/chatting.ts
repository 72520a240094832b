import { openChat } from "../support/chat.ts";
import type { MockReply, MockRequest } from "../support/mock-model.ts";
import { mockModel } from "../support/mock-model-fixture.ts";
import { spoken } from "../support/stores.ts";

/** Acts on a prompt's first word: `write PATH TEXT`, `parallel`, `slow`, `hang`, `delegate`. It echoes any other. */
export function obey({ prompt, messages, tools }: MockRequest): MockReply {
  if (tools.length === 0) return `summary of ${prompt.match(/\bp\d+\b/g)?.join(" ") ?? "it"}`;
  const [verb, path, content] = prompt.split(" ");
  const reply = { text: `re ${prompt}`, reasoning: "thinking" };
  if (messages.at(-1)?.role === "tool") return reply;
  if (verb === "write") {
    const read = { name: "read", arguments: { path } };
    return { toolCalls: [read, { name: "write", arguments: { path, content } }] };
  }
  if (verb === "parallel") return { toolCalls: ["a", "b", "c"].map((path) => ({ name: "read", arguments: { path } })) };
  if (verb === "slow") return { toolCalls: [1, 2].map(() => ({ name: "shell", arguments: { command: "sleep 60" } })) };
  if (verb === "delegate") return { toolCalls: [{ name: "task", arguments: { prompt: "the errand" } }] };
  return verb === "hang" ? { text: "partial", hang: true } : reply;
}

/** A chat with an obedient model, in which these prompts were answered. */
export async function chatting(prompts: string[] = [], setup: Parameters<typeof openChat>[0] = {}) {
  const mock = await mockModel(obey);
  const first = openChat({ yes: true, ...setup, env: { ...mock.env, ...setup.env } });
  for (const prompt of prompts) await first.say(prompt);

  const extend = (opened: typeof first) => ({
    ...opened,
    mock,
    store: opened.app.store,
    session: () => opened.chat.session!,
    prompts: () => opened.messages().flatMap((message) => (message.kind === "user" ? message.text : [])),
    spoken: () => spoken(opened.chat.session!),
    branches: () => [...opened.chat.session!.branches().keys()],
    /** The commit of a prompt, on any branch. */
    commitOf(text: string) {
      const session = opened.chat.session!;
      return session.history.graph(session.tips()).find(({ message }) => message.text === text)!.commit;
    },
    /** Starts a turn, and returns once it has reached this event. */
    async start(text: string, type = "text") {
      const reached = new Promise((resolve) => opened.chat.on((event) => event.type === type && resolve(event)));
      const turn = opened.say(text);
      await reached;
      return { turn };
    },
  });
  return {
    ...extend(first),
    /** What another process, or this one after a restart, has. */
    async reopen(id = first.chat.session!.id) {
      const again = openChat({ yes: true, ...setup, cwd: first.cwd, env: { ...mock.env, COPPICE_HOME: first.home } });
      await again.chat.open(again.app.store.open(id));
      return extend(again);
    },
  };
}
