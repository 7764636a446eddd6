//! A wasm file's sections.

use anyhow::Result;
use wasm_encoder::{Encode, RawSection, SectionId};
use wasmparser::{
    BinaryReader, ElementSectionReader, Export, FunctionBody, Parser, Payload, TypeRef,
};

/// Functions are numbered from the first import, and on through the bodies.
#[derive(Default)]
pub(super) struct Module<'a> {
    sections: Vec<(u8, &'a [u8])>,
    /// How many parameters each type has.
    pub arities: Vec<u32>,
    /// The name of each imported function.
    pub imports: Vec<&'a str>,
    /// The type of each function.
    pub types: Vec<u32>,
    pub exports: Vec<Export<'a>>,
    pub elements: Option<ElementSectionReader<'a>>,
    pub has_start: bool,
    pub bodies: Vec<FunctionBody<'a>>,
}

impl<'a> Module<'a> {
    /// Leaves out the names of functions, which are half of the file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self::default();
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            let section = payload.as_section();
            match payload {
                Payload::CustomSection(custom) if custom.name() == "name" => continue,
                Payload::TypeSection(types) => {
                    for signature in types.into_iter_err_on_gc_types() {
                        module.arities.push(signature?.params().len() as u32);
                    }
                }
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        let import = import?;
                        if let TypeRef::Func(signature) = import.ty {
                            module.imports.push(import.name);
                            module.types.push(signature);
                        }
                    }
                }
                Payload::FunctionSection(types) => {
                    module.types.extend(types.into_iter().collect::<Result<Vec<_>, _>>()?)
                }
                Payload::ExportSection(exports) => {
                    module.exports = exports.into_iter().collect::<Result<_, _>>()?
                }
                Payload::StartSection { .. } => module.has_start = true,
                Payload::ElementSection(elements) => module.elements = Some(elements),
                Payload::CodeSectionEntry(body) => module.bodies.push(body),
                _ => {}
            }
            module.sections.extend(section.map(|(id, range)| (id, &bytes[range])));
        }
        Ok(module)
    }

    /// A section that is a list.
    pub fn list(&self, id: SectionId) -> Result<List> {
        let found = self.sections.iter().find(|section| section.0 == id as u8);
        found.map_or(Ok(List::default()), |&(_, contents)| List::decode(contents))
    }

    /// The file, with these lists in place of its own.
    pub fn encode_with(&self, lists: &[(SectionId, List)]) -> Vec<u8> {
        let mut file = wasm_encoder::Module::new();
        for &(id, data) in &self.sections {
            match lists.iter().find(|list| list.0 as u8 == id) {
                Some((_, list)) => file.section(&RawSection { id, data: &list.encode() }),
                None => file.section(&RawSection { id, data }),
            };
        }
        file.finish()
    }
}

/// The items of a section, encoded.
#[derive(Default)]
pub(super) struct List {
    pub count: u32,
    pub items: Vec<u8>,
}

impl List {
    fn decode(contents: &[u8]) -> Result<Self> {
        let mut reader = BinaryReader::new(contents, 0);
        let count = reader.read_var_u32()?;
        Ok(Self { count, items: contents[reader.current_position()..].into() })
    }

    pub fn of_section(section: &impl Encode) -> Result<Self> {
        let mut bytes = Vec::new();
        section.encode(&mut bytes);
        let mut reader = BinaryReader::new(&bytes, 0);
        let length = reader.read_var_u32()?;
        Self::decode(reader.read_bytes(length as usize)?)
    }

    pub fn push(&mut self, item: &(impl Encode + ?Sized)) {
        item.encode(&mut self.items);
        self.count += 1;
    }

    pub fn push_export(&mut self, export: &Export<'_>) {
        self.push(export.name);
        wasm_encoder::ExportKind::from(export.kind).encode(&mut self.items);
        export.index.encode(&mut self.items);
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.count.encode(&mut bytes);
        bytes.extend(&self.items);
        bytes
    }
}
