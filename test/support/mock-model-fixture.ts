import { expect, onTestFinished } from "vitest";
import { type MockModel, type MockOptions, type MockScript, startMockModel } from "./mock-model.ts";

/** A mock model that lasts for one test, and fails it if any request was malformed. */
export async function mockModel(script: MockScript, options?: MockOptions): Promise<MockModel> {
  const mock = await startMockModel(script, options);
  onTestFinished(async () => {
    await mock.close();
    expect(mock.rejections, "requests that the mock model refused").toEqual([]);
  });
  return mock;
}
