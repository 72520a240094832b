import { expect } from "vitest";
import { openChat } from "../support/chat.ts";
import type { MockModel } from "../support/mock-model.ts";

/** Sends a prompt at the end of every branch. The model is the test's strict mock, which fails it on a refusal. */
export async function continueEveryBranch(home: string, model: MockModel) {
  const { app, chat, say } = openChat({ env: { ...model.env, COPPICE_HOME: home } });
  let branches = 0;
  for (const { id } of app.store.list()) {
    app.store.place(id, { workspace: app.workspace });
    for (const branch of app.store.open(id).branches().keys()) {
      const session = app.store.open(id);
      session.switchTo(branch);
      await chat.open(session);
      await say(`Go on ${++branches}`);
      expect(model.rejections).toEqual([]);
      expect(model.requests.at(-1)?.prompt).toBe(`Go on ${branches}`);
    }
  }
  return branches;
}
