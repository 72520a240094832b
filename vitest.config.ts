import { defineConfig } from "vitest/config";

// Its ES modules import a folder, which only a bundler resolves.
const shared = { server: { deps: { inline: ["clipanion"] } }, testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/bundle.ts",
    projects: [
      { test: { ...shared, name: "quick", include: ["test/**/*.test.ts"], exclude: ["test/full/**"] } },
      { test: { ...shared, name: "full", include: ["test/full/**/*.test.ts"] } },
    ],
  },
});
