// A page that overflows the tenant's wasm stack, as docs/limits.md admits that one can.

/** The bounds take its second line for an import with a comment, and the parser for a paragraph with an expression. */
export const OVERFLOWING_MDX: string = `a\nimport //{${"!".repeat(60_000)}a}`;
