//! The limits that callers can meet. docs/limits.md lists them for users.

pub const MCP_REQUEST_BYTES: usize = 128 * 1024;
pub const MCP_BATCH_MESSAGES: usize = 10;
pub const ADMIN_REQUEST_BYTES: usize = 8 * 1024 * 1024;
pub const TOOL_RESULT_BYTES: usize = 256 * 1024;
/// About 20,000 tokens in any script.
pub const RESULT_PAGE_BYTES: usize = 60_000;
pub const PAGE_BYTES: usize = 1024 * 1024;
pub const QUERY_BYTES: usize = 2_000;
pub const SEARCH_RESULTS: usize = 20;
pub const SEARCH_RESULTS_DEFAULT: usize = 10;
pub const SNIPPET_CODE_POINTS: usize = 500;
/// Pages in one plan, review or release.
pub const PAGES_AT_ONCE: usize = 2_000;
/// Files in one `compare_import`, `publish_import` or `compare_export`.
pub const IMPORT_LISTED_FILES: usize = 5_000;
/// Files in one `import_pages` or `export_pages`.
pub const IMPORT_SENT_FILES: usize = 250;
pub const PLUGINS_PER_SITE: usize = 10;
pub const PLUGIN_MANIFEST_BYTES: usize = 64 * 1024;
pub const PLUGIN_ENTRIES: usize = 40;
pub const PLUGIN_RECORDS: usize = 5_000;
/// Of all its records' drafts.
pub const PLUGIN_BYTES: usize = 4 * 1024 * 1024;
/// One always fits a result.
pub const PLUGIN_RECORD_BYTES: usize = 48 * 1024;
pub const PROMPT_ARGUMENT_BYTES: usize = 500;
