import { defineCommand } from "../command.ts";

export default defineCommand({
  summary: "Name the session",
  details: "Until then it is named from its first prompt.",
  arguments: { name: { describe: "The new name", rest: "text" } },
  async run(context, { name }) {
    const { chat } = context;
    // A chat has no session until its first message, which then keeps this name.
    if (!chat.session && context.surface === "chat" && context.reference === undefined && name.trim()) {
      await chat.ensureSession(name);
    }
    const session = await context.session();
    session.rename(name);
    return { id: session.id, name: session.name() };
  },
  render: ({ name }) => `Renamed to ${name}.`,
});
