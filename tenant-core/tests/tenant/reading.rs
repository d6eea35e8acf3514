//! Search, lists, history and the overview, and what none of them may show.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, policy::Allow, refusal::Code};

use crate::support::{World, field, page, says};

fn found(world: &World, query: &str) -> Vec<String> {
    let results = world.call("search", json!({"query": query}));
    results["results"].as_array().unwrap().iter().map(|hit| hit["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn search_finds_the_current_draft_with_its_section_and_no_older_one() {
    let world = World::with(&[
        ("en/a.md", &page("Brewing", "Intro.\n\n## Water\n\nBoil the kettle.")),
        ("ja/a.md", &page("淹れ方", "お湯を沸かします。")),
    ]);
    assert_eq!(found(&world, "kettles"), ["Brewing"]);
    world.replace("editor", "en/a.md", "kettle", "samovar").unwrap();
    let hit = &world.call("search", json!({"query": "How do I heat a samovar?"}))["results"][0];
    says(hit, &["\"section\":\"body#water\"", "Boil the samovar.", "\"version\":2", "https://tea.example/en/a/"]);
    assert!(found(&world, "kettle").is_empty());
    assert_eq!(found(&world, "お湯"), ["淹れ方"]);
}

#[test]
fn no_query_is_a_syntax_error() {
    let world = World::with(&[("en/a.md", &page("Tea", "green tea"))]);
    for query in [
        "\"tea",
        "tea AND",
        "NOT tea",
        "title:tea",
        "tea*",
        "NEAR(tea, 1)",
        "^tea",
        "tea'; --",
        "(tea",
        "\0tea",
        "-tea",
        "{body}: tea",
    ] {
        assert_eq!(found(&world, query), ["Tea"], "{query}");
    }
    let longest: String = ('一'..).take(660).collect();
    for query in [&longest, "", "\"\"", "*", "\" \" ?"] {
        assert!(found(&world, query).is_empty());
    }
}

#[test]
fn results_never_stop_at_a_cap_without_a_cursor() {
    let files: Vec<_> = (0..130).map(|n| (format!("en/{n}.md"), page("Tea", "green [gone](/gone/)"))).collect();
    let world = World::with(&files.iter().map(|(path, source)| (path.as_str(), source.as_str())).collect::<Vec<_>>());
    let plan = world.call("create_plan", json!({"intent": "x", "replace_all": {"old": "green", "new": "green tea"}}));
    world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
    let calls = [
        ("search", json!({"query": "green"}), "results"),
        ("list_content", json!({}), "items"),
        ("get_history", json!({}), "versions"),
        ("check_content", json!({}), "pages"),
    ];
    for (operation, mut arguments, list) in calls {
        let mut ids = Vec::new();
        loop {
            let result = world.call(operation, arguments.clone());
            ids.extend(result[list].as_array().unwrap().iter().map(|entry| entry["id"].to_string()));
            let Some(cursor) = result.get("next_cursor") else { break };
            arguments["cursor"] = cursor.clone();
        }
        assert_eq!((ids.len(), ids.iter().collect::<std::collections::HashSet<_>>().len()), (130, 130), "{operation}");
    }
    says(world.call("get_overview", json!({})), &["130 in all"]);
}

#[test]
fn a_long_page_comes_as_a_snippet_and_then_in_parts() {
    let body = "A sentence about tea leaves.\n".repeat(10_000);
    let world = World::with(&[("en/long.md", &page("Long", &body))]);
    assert!(world.call("search", json!({"query": "leaves"})).to_string().len() < 1_000);
    let (mut text, mut cursor) = (String::new(), Value::Null);
    while text.is_empty() || !cursor.is_null() {
        let part = world.call("fetch", json!({"id": "en/long.md", "cursor": cursor}));
        assert!(part.to_string().len() < 65_000);
        text += part["text"].as_str().unwrap();
        cursor = part["next_cursor"].clone();
    }
    assert_eq!(text, body);
}

#[test]
fn lists_filter_by_state_locale_folder_and_translation() {
    let world =
        World::with(&[("en/a.md", &page("A", "x")), ("en/teas/b.md", &page("B", "x")), ("ja/a.md", &page("C", "x"))]);
    world.replace("editor", "en/a.md", "x", "y").unwrap();
    let titles = |filter| {
        world.call("list_content", filter)["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["title"].as_str().unwrap())
            .collect::<String>()
    };
    assert_eq!(titles(json!({"state": "draft"})), "A");
    assert_eq!(titles(json!({"state": "published", "type": "page"})), "BC");
    assert_eq!(titles(json!({"locale": "JA"})), "C");
    assert_eq!(titles(json!({"folder": "en/teas/"})), "B");
    assert_eq!(titles(json!({"translations_of": world.draft("ja/a.md")["id"]})), "AC");
}

#[test]
fn a_forgotten_draft_is_in_the_overview_and_history_names_its_author_and_client() {
    let world = World::with(&[("en/a.md", &page("A", "old")), ("en/b.md", &page("B", "x"))]);
    world.replace("ann", "en/a.md", "old", "new").unwrap();
    world.wait(SignedDuration::from_hours(24 * 90));
    says(&world.call("get_overview", json!({}))["drafts"], &["en/a.md", "ann@example.com", "!en/b.md"]);
    let history = world.call("get_history", json!({"author": "ANN@example.com"}));
    says(&history["versions"], &["\"version\":2", "Test agent", "2031-03-01T12:00:00Z", "!import"]);
    assert_eq!(
        world.call("get_diff", json!({"id": history["versions"][0]["id"], "to": 2}))["diff"],
        "line 1: [-old-]{+new+}\n"
    );
}

#[test]
fn what_cannot_be_read_shows_nowhere() {
    let source =
        |secret| format!("---\ntitle: Tea\nmargin: {secret}\nundeclared: {secret} <script>x</script>\n---\nGreen\n");
    let world = World::with(&[("en/a.md", &source("SECRETONE")), ("memos/SECRETPATH.md", "SECRETMEMO")]);
    world.import_drafts(&[("en/a.md", &source("SECRETTWO"))]);
    let id = world.draft("en/a.md")["id"].clone();
    let memo: String =
        world.sqlite.0.query_row("SELECT id FROM items WHERE type = 'memo'", [], |row| row.get(0)).unwrap();
    let request = world.call("publish_content", json!({"items": [{"id": id, "version": 2}]}));
    let calls = [
        ("search", json!({"query": "Tea Green"})),
        ("fetch", json!({"id": id})),
        ("fetch", json!({"id": id, "section": "margin"})),
        ("fetch", json!({"id": memo})),
        ("list_content", json!({})),
        ("get_schema", json!({})),
        ("get_overview", json!({})),
        ("get_history", json!({})),
        ("get_history", json!({"id": memo})),
        ("get_diff", json!({"id": id, "from": 1})),
        ("check_content", json!({})),
        ("edit_content", json!({"id": id, "expected_version": 1, "set": {"title": "x"}})),
        ("restore_version", json!({"id": id, "version": 1, "expected_version": 2})),
        ("create_plan", json!({"intent": "x", "undo": [{"id": id, "version": 2}]})),
    ];
    for (operation, arguments) in calls {
        says(format!("{:?}", world.ask("publisher", operation, arguments)), &["!SECRET", "!margin", "!memos"]);
    }
    says(world.show(&request), &["!SECRET", "not shown here"]);
    says(
        world.through(Channel::Browser, "viewer", "preview_content", json!({"id": id})).unwrap(),
        &["<p>Green</p>", "!SECRET"],
    );
    says(world.stored("draft", "en/a.md").unwrap(), &["SECRETTWO"]);

    // A right guess and a wrong one get the same answer.
    let guesses = ["SECRETTWO", "WRONG"].map(|guess| {
        [
            world.ask("publisher", "search", json!({"query": guess})),
            world.edit("publisher", "en/a.md", json!({"set": {"margin": guess}})),
            world.edit("publisher", "en/a.md", json!({"replace": [{"field": "margin", "old": guess, "new": "x"}]})),
            world.ask("publisher", "create_plan", json!({"intent": "x", "replace_all": {"old": guess, "new": "x"}})),
        ]
    });
    assert_eq!(guesses[0], guesses[1]);
}

#[test]
fn a_field_that_stops_being_readable_leaves_search_at_once() {
    let world = World::with(&[("en/a.md", "---\ntitle: Tea\nauthor: Kitchen\n---\n")]);
    assert_eq!(found(&world, "kitchen"), ["Tea"]);
    world.amend(|policy| policy.types.get_mut("page").unwrap().fields.get_mut("author").unwrap().allow.clear());
    assert!(found(&world, "kitchen").is_empty());
    world.amend(|policy| policy.types.get_mut("page").unwrap().allow = [Allow::Public].into());
    assert!(found(&world, "tea").is_empty());
    world.refused(Code::NotFound, "fetch", json!({"id": "en/a.md"}));
}

#[test]
fn the_fixed_resources_come_from_the_policy() {
    let world = World::empty();
    world.amend(|policy| {
        policy.navigation = vec![json!({"label": "Home"})];
        policy.settings.insert("tone".into(), "warm".into());
        policy.forms.insert("contact".into(), json!({"fields": ["email"]}));
    });
    for (name, word) in [
        ("schema", "easy"),
        ("navigation", "Home"),
        ("settings", "warm"),
        ("forms", "email"),
        ("version", "policy_digest"),
    ] {
        let (operation, arguments) = shared::tools::resource_call(&format!("pressgate://{name}")).unwrap();
        says(world.call(operation.into(), serde_json::from_str(&arguments).unwrap()), &[word]);
    }
}

#[test]
fn search_puts_the_language_of_the_query_first() {
    let world = World::empty();
    world.amend(|policy| policy.site.locales = ["en", "es"].map(|locale| locale.parse().unwrap()).into());
    world.import(&[
        ("en/a.md", &page("Install", "Install it with npm install.")),
        ("en/b.md", &page("Themes", "Install a theme.")),
        ("en/c.md", &page("Fonts", "Install a font.")),
        ("es/a.md", &page("Instalar", "Puedes instalar con npm install.")),
    ]);
    assert_eq!(found(&world, "install"), ["Install", "Themes", "Fonts", "Instalar"]);
    assert_eq!(found(&world, "puedes instalar")[0], "Instalar");
}

#[test]
fn a_page_whose_paragraphs_became_headings_can_be_fetched() {
    let world = World::with(&[("en/a.md", &page("A", &format!("## Short\n\n## {}\n", "word ".repeat(60_000))))]);
    let metadata = &world.fetch("en/a.md")["metadata"];
    assert_eq!((&metadata["sections"], &metadata["more_sections"]), (&json!(["body#short"]), &json!(1)));
}

#[test]
fn a_page_without_a_title_has_its_heading_or_its_name_and_loses_the_heading_with_its_body() {
    let world =
        World::with(&[("en/a.md", "# Oolong <!-- note -->\n\nSteep."), ("en/2-green-tea.md", "Hi.\n\n## Summary")]);
    assert_eq!([found(&world, "steep"), found(&world, "green")], [["Oolong"], ["2 green tea"]]);
    let listed = || world.call("list_content", json!({})).to_string();
    assert!(listed().contains("Oolong"));
    world.amend(|policy| field(policy, "body").allow.clear());
    assert!(!listed().contains("Oolong") && found(&world, "oolong").is_empty());
}

#[test]
fn a_plain_field_is_not_markdown_and_a_heading_without_words_is_no_section() {
    let world = World::with(&[("en/a.md", "---\ndescription: '# of *numbats*'\n---\n# Oolong\n\n## 🍵\n")]);
    assert_eq!(world.call("search", json!({"query": "numbats"}))["results"][0]["snippet"], "# of *numbats*");
    let fetched = world.fetch("en/a.md");
    assert_eq!(fetched["metadata"]["sections"], json!(["body#oolong"]));
    assert_eq!(fetched["metadata"].get("more_sections"), None);
    let preview = world.through(Channel::Browser, "ann", "preview_content", json!({"id": fetched["id"]}));
    assert_eq!(preview.unwrap()["title"], "Oolong");
}

#[test]
fn drafts_are_searched_by_accented_stems_and_by_the_closest_locale() {
    let world = World::empty();
    world.amend(|policy| policy.site.locales = ["en", "pt-br"].map(|locale| locale.parse().unwrap()).into());
    world.import(&[("pt-br/a.md", &page("A", "Uma operação de chá.")), ("en/b.md", &page("B", "A operacao."))]);
    for (query, locale) in [("operações", "pt"), ("operacao", "pt-PT"), ("\"uma operacao de cha\"", "PT-BR")] {
        let results = world.call("search", json!({"query": query, "locale": locale}))["results"].clone();
        assert_eq!((results.as_array().unwrap().len(), &results[0]["title"]), (1, &json!("A")), "{query}");
    }
}
