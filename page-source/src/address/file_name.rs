//! What a file's path says: its folders, its name, its language and its date.

use shared::{
    ids::{Locale, PagePath},
    policy::{Generator, Placement, Site},
};

#[derive(Clone)]
pub struct FileName<'a> {
    /// From the top of the content folder.
    pub folders: Vec<&'a str>,
    /// Without its extension and its language.
    pub stem: &'a str,
    /// The language that a folder or the name states.
    pub locale: Option<&'a Locale>,
    /// How many of the last `folders` are below the type's own.
    inner_depth: usize,
}

impl<'a> FileName<'a> {
    pub fn of(site: &'a Site, path: &'a PagePath, placement: &Placement<'a>) -> Self {
        let mut folders: Vec<&str> = path.as_str().split('/').collect();
        let name = folders.pop().unwrap_or_default();
        let mut stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let mut locale = placement.locale;
        if matches!(site.generator, Generator::Hugo | Generator::Zola)
            && let Some((rest, ending)) = stem.rsplit_once('.')
            && let Some(named) = site.locales.iter().find(|known| known.as_str().eq_ignore_ascii_case(ending))
        {
            (stem, locale) = (rest, Some(named));
        }
        Self { folders, stem, locale, inner_depth: placement.inner_path.matches('/').count() }
    }

    /// The same file, were its type's folder the whole content folder.
    pub fn within_type(&self) -> Self {
        Self { folders: self.folders[self.outer_depth()..].to_vec(), locale: None, ..*self }
    }

    pub fn folders_without_locale(&self) -> Vec<&'a str> {
        let (outer, inner) = self.folders.split_at(self.outer_depth());
        match outer {
            // Docusaurus keeps translations in a tree of their own.
            ["i18n", _, "docusaurus-plugin-content-docs", "current"] => [&["docs"], inner].concat(),
            ["i18n", _, "docusaurus-plugin-content-blog"] => [&["blog"], inner].concat(),
            ["i18n", _, "docusaurus-plugin-content-pages"] => [&["src", "pages"], inner].concat(),
            _ => {
                let is_locale = |name: &str| self.locale.is_some_and(|it| it.as_str().eq_ignore_ascii_case(name));
                outer.iter().filter(|name| !is_locale(name)).chain(inner).copied().collect()
            }
        }
    }

    pub fn without_locale(&self) -> String {
        [self.folders_without_locale(), vec![self.stem]].concat().join("/")
    }

    /// The page's own name: that of its folder, for an index file.
    pub fn name(&self) -> &'a str {
        if self.is_index() { self.folders.last().copied().unwrap_or_default() } else { self.stem }
    }

    pub fn is_index(&self) -> bool {
        matches!(self.stem, "index" | "_index")
    }

    fn outer_depth(&self) -> usize {
        self.folders.len() - self.inner_depth
    }
}

/// Splits `2024-05-17-hello` into its year, month and day, and `-hello`. Jekyll also takes `2024-5-7`.
pub fn split_date(text: &str) -> Option<([String; 3], &str)> {
    let [year, month, rest] = text.splitn(3, '-').collect::<Vec<_>>().try_into().ok()?;
    let (day, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let is_date = matches!([year, month, day].map(str::len), [4, 1 | 2, 1 | 2])
        && [year, month].concat().bytes().all(|byte| byte.is_ascii_digit());
    is_date.then(|| ([year, month, day].map(|number| format!("{number:0>2}")), rest))
}

pub fn without_date(name: &str) -> &str {
    split_date(name).and_then(|(_, rest)| rest.trim_start().strip_prefix(['-', '_'])).unwrap_or(name)
}
