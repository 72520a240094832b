import { expect, test } from "vitest";
import { modelFor } from "../../src/app/chat/models.ts";
import { findAgent } from "../../src/app/config/agents.ts";
import { bareRemote, machine } from "./machines.ts";

test("a pulled session reaches a local server only once the user has named it", async () => {
  const [a, b, remote] = [machine(), machine({ config: { model: "offline/echo" } }), bareRemote()];
  const session = a.start("s", "one");
  session.append({ kind: "event", event: "settings", text: "", model: "ollama/x" });
  await a.command(`/push ${remote} -s ${session.id} --yes`);
  await b.command(`/pull ${remote} ${session.id}`);
  const nextWith = async (model?: string) => {
    b.chat.chosen = { model };
    return (await modelFor(b.chat, await findAgent(b.app, "build"))).name;
  };
  expect(await nextWith()).toBe("offline/echo");
  await nextWith("ollama/y");
  expect(await nextWith()).toBe("ollama/x");
});
