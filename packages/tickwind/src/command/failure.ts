import { stripVTControlCharacters } from "node:util";

/** What a failed build has to say, without the bundler's own stack or colours. */
export function failureOf(thrown: unknown): string {
  const errors = (thrown as { errors?: Error[] }).errors ?? [thrown as Error];
  return [...new Set(errors.map((error) => stripVTControlCharacters(error.message ?? String(error)).trim()))].join("\n");
}
