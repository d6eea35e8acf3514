//! Elements that a browser does not show.

use anyhow::Result;
use htmd::node::Node;
use quick_xml::escape::partial_escape;

use super::{
    markdown,
    plugins::{Omission, Plugins},
};

/// The parser adds these around any fragment.
const IMPLIED: [&str; 3] = ["html", "head", "body"];

enum Step<'a> {
    Enter(Node<'a>),
    Leave(Node<'a>),
}

/// By its own attributes. What a style sheet hides cannot be known.
pub fn is_hidden(node: &Node) -> bool {
    let hides = |style: &str| {
        let style: String = style.to_ascii_lowercase().split_whitespace().collect();
        let mut declarations = style.split(';').map(|declaration| declaration.trim_end_matches("!important"));
        declarations.any(|it| ["display:none", "visibility:hidden", "visibility:collapse"].contains(&it))
    };
    // The browser's own search finds and reveals text that is `until-found`.
    node.attr("hidden").is_some_and(|it| !it.eq_ignore_ascii_case("until-found"))
        || node.attr("style").is_some_and(|style| hides(&style))
}

/// The HTML without its hidden elements, which are noted.
pub fn remove(html: String, plugins: &mut Plugins) -> Result<String> {
    let tree = markdown::parse(&html)?;
    let (mut shown, mut has_hidden, mut steps) = (String::new(), false, vec![Step::Enter(tree.root())]);
    while let Some(step) = steps.pop() {
        let (Step::Enter(node) | Step::Leave(node)) = &step;
        let tag = node.tag_name().unwrap_or_default();
        if matches!(step, Step::Leave(_)) {
            shown.extend(node.closing_tag());
            continue;
        }
        steps.extend(node.next_sibling().map(Step::Enter));
        if is_hidden(node) {
            has_hidden = true;
            plugins.left_out.insert(Omission::Hidden(format!("<{tag}>")));
            continue;
        }
        if let Some(text) = node.text() {
            shown += &partial_escape(&*text);
        } else if !IMPLIED.contains(&tag) {
            shown.extend(node.opening_tag());
            steps.push(Step::Leave(node.clone()));
        }
        steps.extend(node.first_child().map(Step::Enter));
    }
    Ok(if has_hidden { shown } else { html })
}
