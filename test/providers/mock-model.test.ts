// Other tests rely on the mock's refusals.
import { describe, expect, onTestFinished, test } from "vitest";
import { startMockModel } from "../support/mock-model.ts";
import { APIS, after, HELLO, modelAt } from "./connect.ts";

const user = HELLO[0];
const calling = (...ids: string[]) => ({
  role: "assistant",
  text: "",
  toolCalls: ids.map((id) => ({ id, name: "read", arguments: id === "broken" ? "{" : "{}" })),
});
const result = (callId: string) => ({ role: "tool", callId, text: "x" });

describe.each(APIS)("the mock for %s refuses", (api) => {
  test.each<[RegExp, any[]]>([
    [/no result directly/, [user, calling("a", "b"), result("a")]],
    [/no result directly/, [user, calling("a"), user, result("a")]],
    [/does not follow/, [user, result("a")]],
    [/duplicate/, [user, calling("a"), result("a"), calling("a"), result("a")]],
    [/malformed call id/, [user, calling("a|b"), result("a|b")]],
    [/not a JSON object/, [user, calling("broken"), result("broken")]],
    [/is empty/, [{ role: "user", text: " " }]],
    [/must start/, [{ role: "assistant", text: "Hi" }, user]],
  ])("%s", async (reason, messages) => {
    const mock = await startMockModel(["Hi"]);
    onTestFinished(mock.close);
    expect((await modelAt(mock.url, { api }).ask(messages)).stop).toBe("error");
    expect(mock.rejections).toEqual([expect.stringMatching(reason)]);
  });

  test("another model's reasoning", async () => {
    const mock = await startMockModel([{ text: "Hi", reasoning: "Mine" }]);
    onTestFinished(mock.close);
    await modelAt(mock.url, { api, id: "other" }).ask(after(await modelAt(mock.url, { api }).ask()));
    expect(mock.rejections).toEqual(["reasoning that this model did not issue"]);
  });
});
