//! The limits of docs/limits.md, from both sides. tests/limits has those that turn on the Worker's memory.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{
    access::Channel,
    policy::{Allow, Consent},
    refusal::Code,
};

use crate::support::{Reply, World, assert_limit, listing, page, policy, says};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

fn one_page() -> World {
    World::with(&[("en/a.md", &page("A", "start"))])
}

fn paths(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("en/{number:04}.md")).collect()
}

fn each_with<'a>(paths: &'a [String], source: &'a str) -> Vec<(&'a str, &'a str)> {
    paths.iter().map(|path| (path.as_str(), source)).collect()
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn an_edit_has_100_replacements_and_a_page_1_mib() {
    let world = one_page();
    assert_limit(100, "100 replacements", |count| {
        world.edit("ann", "en/a.md", json!({"replace": vec![json!({"old": "start", "new": "start!"}); count]}))
    });
    let stored = world.stored("draft", "en/a.md").unwrap().len();
    assert_eq!(stored, page("A", "start").len() + 100);
    assert_limit(1 << 20, "1 MiB", |bytes| {
        world.replace("ann", "en/a.md", "start", &"x".repeat(bytes - stored + "start".len()))
    });
    assert_eq!(world.draft("en/a.md")["version"], 3);
}

#[test]
fn what_the_parser_is_given_has_bounds() {
    let world = World::with(&[("en/a.mdx", &page("A", "start"))]);
    let write = |body: String| world.edit("ann", "en/a.mdx", json!({"set": {"body": body}, "allow_shrink": true}));
    assert_limit(200, "brackets nest more than 200", |depth| write("(".repeat(depth)));
    for marker in [">", "- ", "1. "] {
        assert_limit(200, "lists nest more than 200", |depth| write(marker.repeat(depth) + "a"));
    }
    for mark in ["*a ", "_a ", "~a ", "![a] "] {
        assert_limit(5_000, "more than 5000 of `*`", |count| write(mark.repeat(count)));
    }
    write("snake_case ".repeat(6_000)).unwrap();
    write("* **Fix** a fault\n".repeat(2_000)).unwrap();
    says(write("*a\n- \n".repeat(5_001)).unwrap_err(), &["more than 5000 of `*`"]);
    assert_limit(5_000, "MDX can have 5000", |count| write("a < b\n\n".repeat(count)));
}

/// Writes the body of an MDX page, on a site that lets agents write code.
fn mdx_writer() -> impl Fn(String) -> Reply {
    let world = World::with(&[("en/a.mdx", &page("A", "start"))]);
    world.amend(|policy| policy.types.get_mut("page").unwrap().allow.extend([Allow::Code]));
    move |body| world.edit("ann", "en/a.mdx", json!({"set": {"body": body}, "allow_shrink": true}))
}

#[test]
fn javascript_is_500_levels_deep_and_64_kib_long_wherever_it_stands() {
    let write = mdx_writer();
    let places = ["{X}", "Tea {X}.", "> {X}", "<A b={X} />", "a <A {...[X]} />", "export const a = [X]", "{`${X}`}"];
    for place in places {
        for operator in ["!", "a=", "a+", "a.", "new ", "/* }, */-", "'}'+"] {
            let with = |count| write(place.replace('X', &(operator.repeat(count) + "a")));
            says(with(500).unwrap_err(), &["line 1", "500 operators"]);
            with(490).unwrap();
        }
    }
    assert_limit(499, "500 operators", |count| write(format!("{{{}a}}", "!".repeat(count))));
    assert_limit(246, "500 operators", |count| write(format!("{{()=>{{{}a}}}}", "if(a)a,a;else ".repeat(count))));
    assert_limit(64 * 1024, "64 KiB", |bytes| write(format!("{{'{}'}}", "a".repeat(bytes - 2))));
}

#[test]
fn the_parser_reads_little_of_a_page_again() {
    let write = mdx_writer();
    for line_end in ["\n", "\r\n", "\r"] {
        let list = |rows| write(format!("export const a = [{}]", "1,\n\n".repeat(rows)).replace('\n', line_end));
        says(list(1_000).unwrap_err(), &["1 MiB again"]);
        list(500).unwrap();
    }
    let costly = [
        format!("import a\n\n{}", format!("// {}\n\n", "b".repeat(100)).repeat(400)),
        format!("Tea <A b={{{}\n\n{}}} />", "<a>".repeat(30), "</a>".repeat(30)),
        format!("{{a++ /{}", "<>".repeat(40)),
        format!("{{{}", "<a>".repeat(40)),
        format!("{{{}'{}'{}}}", "(a=".repeat(50), "a".repeat(50_000), ")".repeat(50)),
        format!("{{[{}{}]}}", r"'\u',".repeat(5_000), "(a),".repeat(5_000)),
        format!("<{} />", "é".repeat(5_000)),
    ];
    for body in costly {
        says(write(body).unwrap_err(), &["1 MiB again"]);
    }
    assert_limit(2_041, "between two blank lines", |count| write("Tea {a} ".repeat(count)));
}

#[test]
fn samples_data_and_small_mistakes_are_within_bounds() {
    let write = mdx_writer();
    let sample = format!("{{ {} {}}}", "!".repeat(1_000), "Array<string> ".repeat(40));
    write(format!("```ts\n{sample}\n```\n\n- ~~~\n  export {sample}\n  ~~~\n\nUse `{sample}`.")).unwrap();
    write(format!("<Code code={{`{sample}\n\n{sample}`}} />\n\n{{/* {sample} */}}")).unwrap();
    write(format!("export const rows = [\n{}]", "  { name: 'Tea', price: 1 + 2 },\n".repeat(1_500))).unwrap();
    write(format!("{}\n{}", "import A from './a'\n".repeat(400), "Tea, (or) coffee.\n\n".repeat(5_000))).unwrap();
    write(format!("```json\n{}```", "{ \"name\": \"Tea\", \"price\": 3 },\n".repeat(4_000))).unwrap();
    write(format!("<table>\n{}</table>", "<tr><td>Green tea</td><td>3</td></tr>\n".repeat(800))).unwrap();
    says(write("Tea\n\n{open && <br>}\n\nMore".to_owned()).unwrap_err(), &["generator could not parse", "line 3"]);
    let formula = format!("$x_{{f'}}$ and $\\frac{{a\\;b}}{{2}}$\n\n{}", "Tea. ".repeat(1_000));
    says(write(formula).unwrap_err(), &["generator could not parse"]);
    // The parser would step past the end.
    write("import '\\".to_owned()).unwrap();
}

#[test]
fn a_page_whose_code_overlaps_without_end_is_all_code() {
    let with_open_tags =
        |count| World::with(&[("en/a.md", &page("A", &format!("start\n\n{}", "a <svg> ".repeat(count))))]);
    // Each runs to the end, so a thousand are 4 MB of code.
    with_open_tags(1_000).replace("ann", "en/a.md", "start", "begin").unwrap();
    let world = with_open_tags(1_050);
    says(world.replace("ann", "en/a.md", "start", "begin").unwrap_err(), &["FORBIDDEN", "The code: begin"]);
    world.edit("ann", "en/a.md", json!({"set": {"title": "B"}})).unwrap();
}

#[test]
fn notes_and_queries_have_their_lengths() {
    let world = one_page();
    let (draft, text) = (world.draft("en/a.md"), |length| "x".repeat(length));
    let ask = |operation, arguments| world.ask("ann", operation, arguments);
    assert_limit(2_000, "2000 bytes", |bytes| ask("search", json!({"query": text(bytes)})));
    assert_limit(20, "1 to 20", |limit| ask("search", json!({"query": "a", "limit": limit})));
    assert_limit(1_000, "next_cursor", |skipped| ask("search", json!({"query": "a", "cursor": skipped.to_string()})));
    assert_limit(2_000, "2000 characters", |length| {
        ask("unpublish_content", json!({"ids": [draft["id"]], "reason": "é".repeat(length)}))
    });
    assert_limit(2_000, "2,000 bytes", |bytes| {
        ask("create_plan", json!({"intent": text(bytes), "replace_all": {"old": "start", "new": "end"}}))
    });
}

#[test]
fn a_release_is_scheduled_five_years_ahead_at_most() {
    let world = one_page();
    world.replace("ann", "en/a.md", "start", "end").unwrap();
    assert_limit(5 * 366, "five years", |days| {
        let at = world.clock.get() + HOUR * 24 * days as i32;
        world.ask("ann", "publish_content", json!({"items": [world.draft("en/a.md")], "at": at}))
    });
}

#[test]
fn a_policy_has_100_kib() {
    let (world, mut policy) = (World::with(&[]), policy());
    policy.site.description = "x".to_owned();
    let others = json!(policy).to_string().len() - 1;
    assert_limit(100 * 1024, "100 KiB", |bytes| {
        let mut policy = policy.clone();
        policy.site.description = "x".repeat(bytes - others);
        world.cli("apply_policy", json!({"policy": policy}))
    });
}

#[test]
fn one_call_imports_250_files_and_lists_5000() {
    let world = World::with(&[]);
    assert_limit(250, "250 files", |count| {
        let page = |path| json!({"path": path, "source": "", "discoverable": true});
        world.cli("import_pages", json!({"pages": Value::from_iter(paths(count).into_iter().map(page))}))
    });
    assert_limit(5_000, "5000 files", |count| {
        world.cli("compare_import", listing(&each_with(&paths(count), ""), true))
    });
}

#[test]
fn the_overview_says_when_there_are_more() {
    let (world, all) = (World::with(&[]), paths(101));
    world.amend(|policy| policy.actions.approve = Consent::Person);
    let overview = || world.call("get_overview", json!({}));
    for (number, path) in (1..).zip(&all) {
        world.import_drafts(&[(path, &page("A", ""))]);
        let items = json!({"items": [world.draft(path)]});
        world.call("submit_for_review", items.clone());
        world.ask(["ann", "bob"][number % 2], "publish_content", items).unwrap();
        for (most, list, more) in
            [(25, "drafts", "more_drafts"), (25, "reviews", "more_reviews"), (100, "to_confirm", "more_requests")]
        {
            if number == most || number == most + 1 {
                assert_eq!((length(&overview()[list]), overview()[more].is_null()), (most, number == most), "{list}");
            }
        }
    }
}

#[test]
fn a_check_gives_100_findings_and_then_a_cursor() {
    for broken in [100, 101] {
        let world = World::empty();
        world.apply(&policy());
        world.import_drafts(&[("en/a.md", &page("A", &"[a](/gone/) ".repeat(broken)))]);
        let found = world.call("check_content", json!({}));
        assert_eq!((length(&found["pages"][0]["findings"]), found["next_cursor"].is_null()), (100, broken == 100));
    }
}

/// One test, since the site takes longer to make than any of the calls.
#[test]
fn plans_releases_checks_and_the_index_have_their_numbers_of_pages() {
    let (world, all, source) = (World::empty(), paths(3_001), page("A", "start"));
    world.amend(|policy| policy.actions.publish = Consent::Client);
    let import =
        |paths: &[String]| paths.chunks(250).for_each(|paths| drop(world.import_drafts(&each_with(paths, &source))));
    let replace_in = |folder| {
        world.ask(
            "ann",
            "create_plan",
            json!({"intent": "End", "replace_all": {"old": "start", "new": "end", "folder": folder}}),
        )
    };
    let check = || world.call("check_content", json!({"checks": ["stale_translation"]}));
    import(&all[..2_000]);
    let plan = replace_in("en/").unwrap();
    import(&all[2_000..2_001]);
    says(replace_in("en/").unwrap_err(), &["2000 pages"]);
    import(&all[2_001..3_000]);
    assert_eq!(check(), json!({"pages_checked": 3_000, "pages": []}));
    import(&all[3_000..]);
    says(check(), &["3000,", "next_cursor"]);

    let unindex = |count| {
        world.sqlite.0.execute_batch(&format!(
            "DELETE FROM unindexed_drafts; INSERT INTO unindexed_drafts SELECT site, key FROM items LIMIT {count}"
        ))
    };
    unindex(3_001).unwrap();
    world.refused(Code::Unavailable, "search", json!({"query": "start"}));
    unindex(3_000).unwrap();
    assert_eq!(length(&world.call("search", json!({"query": "start"}))["results"]), 10);

    world.ask("ann", "apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]})).unwrap();
    let listed = world.through(Channel::Deploy, "ci", "list_files", json!({"drafts": true, "after": 0})).unwrap();
    let versions: Vec<_> =
        listed["pages"].as_array().unwrap().iter().map(|page| json!({"id": page["id"], "version": 2})).collect();
    let versions = [versions, vec![world.draft(&all[3_000])]].concat();
    assert_limit(2_000, "1 to 2000 pages", |count| {
        world.ask("ann", "publish_content", json!({"items": versions[..count]}))
    });
    assert_eq!(world.sqlite.count("items WHERE live"), 2_000);
}
