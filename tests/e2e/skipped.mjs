// A reporter for `node --test` that ends a run by naming the tests that did not run, and why.

export default async function* skipped(events) {
  const lines = [];
  for await (const { type, data } of events) {
    if (type === "test:pass" && data.skip) lines.push(`  ${data.name}: ${data.skip}\n`);
  }
  if (lines.length > 0) yield `\nNot run on this machine:\n${lines.join("")}`;
}
