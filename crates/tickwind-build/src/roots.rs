//! Square roots in one instruction.
//!
//! `glam` takes its roots from `libm`, which may use wasm's own instruction only on nightly Rust, and otherwise
//! works them out with integers. Both round correctly, so each call is overwritten with the instruction.

use anyhow::{Context, Result};
use std::{fs, path::Path};
use wasm_encoder::{Module, RawSection};
use wasmparser::{FunctionBody, KnownCustom, Name, Operator, Parser, Payload};

const NOP: u8 = 0x01;
/// How each function's path is mangled, and the instruction that does the same.
const ROOTS: [(&str, u8); 2] = [("4libm4math4sqrt5sqrtf", 0x91), ("4libm4math4sqrt4sqrt", 0x9f)];

/// The module with quick square roots, and without its functions' names. It needs those to find the slow ones.
pub fn quicken_file(wasm: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(wasm).with_context(|| format!("cannot read {}", wasm.display()))?;
    quicken(&bytes).with_context(|| format!("{} is damaged", wasm.display()))
}

fn quicken(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut sections, mut bodies, mut roots) = (Vec::new(), Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        if let Payload::CustomSection(custom) = &payload
            && let KnownCustom::Name(names) = custom.as_known()
        {
            for names in names {
                let Name::Function(functions) = names? else { continue };
                for function in functions {
                    let function = function?;
                    let root = ROOTS.iter().find(|root| is_named(function.name, root.0));
                    roots.extend(root.map(|root| (function.index, root.1)));
                }
            }
            continue;
        }
        sections.extend(payload.as_section());
        if let Payload::CodeSectionEntry(body) = payload {
            bodies.push(body);
        }
    }
    let mut bytes = wasm.to_vec();
    bodies.iter().try_for_each(|body| overwrite_calls(body, &roots, &mut bytes))?;
    let mut module = Module::new();
    for (id, range) in sections {
        module.section(&RawSection { id, data: &bytes[range] });
    }
    Ok(module.finish())
}

/// In either of Rust's manglings. A generic function that is given a root has that path in its name too.
fn is_named(symbol: &str, path: &str) -> bool {
    symbol.starts_with(&format!("_ZN{path}17h"))
        || (symbol.starts_with("_RNvNtNtC") && symbol.ends_with(path))
}

fn overwrite_calls(body: &FunctionBody<'_>, roots: &[(u32, u8)], bytes: &mut [u8]) -> Result<()> {
    let mut operators = body.get_operators_reader()?;
    while !operators.eof() {
        if let (Operator::Call { function_index }, start) = operators.read_with_offset()?
            && let Some(&(_, instruction)) = roots.iter().find(|root| root.0 == function_index)
        {
            bytes[start..operators.original_position()].fill(NOP);
            bytes[start] = instruction;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_encoder::{CodeSection, Function, FunctionSection, NameMap, NameSection, TypeSection};

    /// Each function has the one body.
    fn module(body: &Function, names: &[&str]) -> Vec<u8> {
        let (mut types, mut functions, mut code) =
            (TypeSection::new(), FunctionSection::new(), CodeSection::new());
        types.ty().function([], []);
        (0..3).for_each(|_| _ = (functions.function(0), code.function(body)));
        let (mut module, mut map, mut section) =
            (Module::new(), NameMap::new(), NameSection::new());
        module.section(&types).section(&functions).section(&code);
        if !names.is_empty() {
            (0..).zip(names).for_each(|(index, name)| map.append(index, name));
            section.functions(&map);
            module.section(&section);
        }
        module.finish()
    }

    #[test]
    fn calls_to_roots_become_instructions_and_the_rest_stays() {
        let (mut slow, mut quick) = (Function::new([]), Function::new([]));
        // The linker pads an index to five bytes. A constant may look like a call.
        slow.raw([0x10, 0x81, 0x80, 0x80, 0x80, 0x00]);
        slow.instructions().call(2).call(0).i32_const(0x10).nop().end();
        quick.instructions().f32_sqrt().nop().nop().nop().nop().nop();
        quick.instructions().f64_sqrt().nop().call(0).i32_const(0x10).nop().end();
        let names = [
            "_RINvCs3c_4game5twiceNvNtNtCs1a2b_4libm4math4sqrt5sqrtfEB2_",
            "_ZN4libm4math4sqrt5sqrtf17h0123456789abcdefE",
            "_RNvNtNtCs1a2b_4libm4math4sqrt4sqrt",
        ];
        assert_eq!(quicken(&module(&slow, &names)).unwrap(), module(&quick, &[]));
        assert_eq!(quicken(&module(&slow, &[])).unwrap(), module(&slow, &[]));
    }
}
