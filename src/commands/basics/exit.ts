import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Leave the chat",
  surfaces: ["chat", "shell"],
  async run({ chat }) {
    await chat.close();
    chat.emit({ type: "exit" });
  },
});
