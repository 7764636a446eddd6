//! The docs as language models read them, in the form that llmstxt.org gives.

use crate::workspace::Workspace;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// Writes `llms.txt`, the pages that it lists, and all of them as `llms-full.txt`. Gives their folder.
pub fn build(workspace: &Workspace) -> Result<PathBuf> {
    let folder = workspace.target.join("docs");
    fs::create_dir_all(&folder)?;
    for (name, text) in files(&workspace.root)? {
        fs::write(folder.join(name), text)?;
    }
    Ok(folder)
}

/// The index follows the README's table of the docs.
fn files(root: &Path) -> Result<Vec<(String, String)>> {
    let readme = fs::read_to_string(root.join("README.md"))?.replace("\r\n", "\n");
    let summary = readme.split("\n\n").nth(1).context("the README has no first paragraph")?;
    let mut index = format!("# Tickwind\n\n> {}\n\n## Docs\n\n", summary.replace('\n', " "));
    let mut files = Vec::new();
    for row in readme.lines().filter(|line| line.starts_with("| [")) {
        let (links, about) = row.trim_matches(['|', ' ']).split_once(" | ").unwrap_or_default();
        for (title, name) in links.split(", [").filter_map(|link| link.split_once("](docs/")) {
            let (title, name) = (title.trim_start_matches('['), name.trim_end_matches(')'));
            index += &format!("- [{title}]({name}): {about}\n");
            let page = fs::read_to_string(root.join("docs").join(name));
            files
                .push((name.to_owned(), page.with_context(|| format!("cannot read docs/{name}"))?));
        }
    }
    let pages: Vec<_> =
        files.iter().map(|(name, text)| format!("<!-- {name} -->\n\n{text}")).collect();
    files.extend([("llms-full.txt".into(), pages.join("\n")), ("llms.txt".into(), index)]);
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_is_in_the_index_and_in_the_whole() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let files = files(&root).unwrap();
        let [.., (_, whole), (_, index)] = &files[..] else { panic!() };
        assert!(index.starts_with("# Tickwind\n\n> "));
        for page in fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()) {
            if page.extension().is_some_and(|it| it == "md") {
                let name = page.file_name().unwrap().to_str().unwrap();
                assert!(index.contains(&format!("]({name}): ")), "{name}");
                assert!(whole.contains(&fs::read_to_string(&page).unwrap()), "{name}");
            }
        }
    }
}
