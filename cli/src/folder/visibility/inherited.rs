//! Settings that reach a page from elsewhere: its sections, data files and the site's own settings.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
};

use anyhow::Result;
use page_source::Page;
use serde_json::{Value, json};
use shared::policy::Generator;

use super::{
    exclusions,
    flags::Settings,
    indexes,
    reach::{Reach, glob, places},
};
use crate::folder::{Build, Source, SourceFile, build::items, data_files, program, read_data};

struct Layer {
    reach: Reach,
    settings: Settings,
    /// Whether a page's own value takes the place of this one.
    is_default: bool,
}

#[derive(Default)]
pub struct Inheritance {
    prefix: String,
    /// By the folder that they apply in, or by a file's path without its extension.
    layers: HashMap<String, Vec<Layer>>,
}

impl Inheritance {
    pub fn of(source: &Source, generator: Generator) -> Result<Self> {
        let mut inheritance = Self { prefix: source.build.prefix.clone(), layers: HashMap::new() };
        for part in source.build.parts()? {
            inheritance.add_site_settings(&part)?;
        }
        for (origin, reach) in exclusions::in_ignore_files(&source.build, generator)? {
            inheritance.exclude(reach, &origin);
        }
        // MkDocs builds a folder's README only for want of an index page.
        for file in source.files.iter().filter(|file| file.stem() == "index" && source.build.mkdocs_folder().is_some())
        {
            let readme = format!("{}/README", file.path.folder());
            let settings = Settings::inherited(&json!({"render": false}), file.path.as_str());
            inheritance.impose(readme.trim_start_matches('/'), Reach::All, settings);
        }
        inheritance.add_sections(source)?;
        if matches!(generator, Generator::Eleventy | Generator::Other) {
            inheritance.add_data_files(source);
        }
        Ok(inheritance)
    }

    /// Every layer that reaches the file. None cancels another: only the page itself can.
    pub fn layers(&self, file: &SourceFile, own: &Settings) -> Vec<Settings> {
        let full = format!("{}{}", self.prefix, file.path);
        let layers = places(file.path.as_str()).filter_map(|place| self.layers.get(place)).flatten();
        let reaching = layers.filter(|layer| layer.reach.holds(&full));
        reaching.map(|it| if it.is_default { it.settings.under(own) } else { it.settings.clone() }).collect()
    }

    fn set_default(&mut self, place: &str, reach: Reach, settings: Settings) {
        self.layers.entry(place.to_owned()).or_default().push(Layer { reach, settings, is_default: true });
    }

    fn impose(&mut self, place: &str, reach: Reach, settings: Settings) {
        self.layers.entry(place.to_owned()).or_default().push(Layer { reach, settings, is_default: false });
    }

    fn exclude(&mut self, reach: Reach, origin: &str) {
        self.impose("", reach, Settings::inherited(&json!({"render": false}), &format!("the exclusions in {origin}")));
    }

    fn add_site_settings(&mut self, build: &Build) -> Result<()> {
        let origin = build.settings_file.as_deref().unwrap_or_default();
        exclusions::in_settings(build)?.into_iter().for_each(|reach| self.exclude(reach, origin));
        for default in items(build.setting("defaults")) {
            self.set_default("", jekyll_scope(&default["scope"])?, Settings::inherited(&default["values"], origin));
        }
        self.add_cascade("", build.setting("cascade"), origin)
    }

    /// A section is the `_index` file of a Hugo or Zola folder.
    fn add_sections(&mut self, source: &Source) -> Result<()> {
        for section in indexes::named(source, "_index")? {
            let (origin, folder) =
                (section.name.strip_prefix(&source.build.prefix).unwrap_or(&section.name), &section.place);
            let text = fs::read_to_string(&section.file).ok();
            let Some(page) = text.as_deref().and_then(|text| Page::parse(text).ok()) else {
                self.doubt(folder, origin);
                continue;
            };
            for (key, value) in page.fields() {
                match key.to_lowercase().as_str() {
                    "cascade" => self.add_cascade(folder, value, origin)?,
                    "draft" | "in_search_index" => {
                        self.impose(folder, Reach::All, Settings::inherited(&json!({key: value}), origin))
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn add_cascade(&mut self, folder: &str, cascade: &Value, origin: &str) -> Result<()> {
        for values in items(cascade) {
            let target = ["target", "_target"].iter().find_map(|key| values[key]["path"].as_str());
            let reach = target.map(|path| glob(&path.to_lowercase())).transpose()?.map_or(Reach::All, Reach::HugoPath);
            self.set_default(folder, reach, Settings::inherited(values, origin));
        }
        Ok(())
    }

    /// Eleventy's data files, and the `.meta.yml` of Material for MkDocs.
    fn add_data_files(&mut self, source: &Source) {
        for place in source.files.iter().flat_map(|file| places(file.path.as_str())).collect::<BTreeSet<_>>() {
            let full = source.root.join(place);
            for file in data_files(&full).chain(Some(full.join(".meta.yml")).filter(|file| file.is_file())) {
                let origin = file.file_name().unwrap_or_default().to_string_lossy();
                let is_program =
                    file.extension().is_some_and(|extension| extension.as_encoded_bytes().ends_with(b"js"));
                let flags = || program::flags_in(&fs::read_to_string(&file)?);
                match if is_program { flags() } else { read_data(&file) } {
                    Ok(values) => self.set_default(place, Reach::All, Settings::inherited(&values, &origin)),
                    Err(_) => self.doubt(place, &origin),
                }
            }
        }
    }

    /// A file that cannot be read might have said "draft".
    fn doubt(&mut self, place: &str, unread: &str) {
        let origin = format!("{unread}, which cannot be read");
        self.impose(place, Reach::All, Settings::inherited(&json!({"draft": "unknown"}), &origin));
    }
}

fn jekyll_scope(scope: &Value) -> Result<Reach> {
    Ok(match (scope["path"].as_str().unwrap_or_default(), scope["type"].as_str()) {
        ("" | ".", None | Some("pages")) => Reach::All,
        ("" | ".", Some(collection)) => Reach::Glob(glob(&format!("**/_{collection}"))?),
        (path, _) => Reach::Glob(glob(path)?),
    })
}
