import { expect, test } from "vitest";
import { openChat } from "../support/chat.ts";
import { assistant, spoken, user } from "../support/stores.ts";

/** A chat that has an older session beside it, and answers every picker with this key on its first row. */
function chatPressing(key: string | undefined) {
  const shown: any[] = [];
  const pick = async (picker) => {
    shown.push(picker);
    return key ? { value: picker.choices[0].value, key } : undefined;
  };
  const opened = openChat({ dialogs: { pick } });
  const older = opened.app.store.create({ name: "Older", workspace: opened.app.workspace });
  older.append(user("question"));
  const { commit } = older.append(assistant("a Needle"));
  older.append(user("later"));
  return { ...opened, shown, older, commit };
}

test("Enter goes to the hit, and what came after it stays", async () => {
  const { command, chat, shown, older, commit } = chatPressing("enter");
  await command("/search needle");
  expect(shown[0].choices).toMatchObject([{ label: "a Needle", highlights: ["Needle"] }]);
  expect(chat.session).toMatchObject({ id: older.id, head: commit });
  await command("/search later");
  expect(chat.session).toMatchObject({ id: older.id, head: older.head, branch: "main" });
});

test("f forks from the hit, and leaves its session where it was", async () => {
  const { command, chat, app, older } = chatPressing("f");
  await command("/search needle");
  expect(chat.session?.id).not.toBe(older.id);
  expect(spoken(chat.session!)).toEqual(["question", "a Needle"]);
  expect(app.store.open(older.id).head).toBe(older.head);
});

test("backing out changes nothing, and no hits open no picker", async () => {
  const { command, chat, shown, notices } = chatPressing(undefined);
  await expect(command("/search needle")).rejects.toMatchObject({ code: "cancelled" });
  await command(`/search it's "absent`);
  expect([chat.session, shown.length, notices]).toEqual([undefined, 1, [expect.stringContaining("Nothing found")]]);
});
