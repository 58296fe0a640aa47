//! Lays functions end to end and fills in their calls of each other, which are all relative.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, ExtFuncData, ExternalName, FuncRef, Signature, UserExternalName};
use cranelift_codegen::{CodegenError, Context, FinalizedRelocTarget};
use rustc_hash::FxHashMap;
use strict_optimise::GraphId;

use crate::Unsupported;
use crate::isa::{Effort, Isa};
use crate::stubs::Stub;

/// A cache line's half, which is what processors fetch at once.
const FUNCTION_ALIGNMENT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Graph(GraphId),
    Stub(Stub),
}

struct Reference {
    at: usize,
    kind: Reloc,
    addend: i64,
    symbol: Symbol,
}

/// One function's machine code.
pub(crate) struct Code {
    bytes: Vec<u8>,
    references: Vec<Reference>,
    pub frame_size: usize,
    pub checks_stack: bool,
}

/// The functions that one function calls.
#[derive(Default)]
pub(crate) struct Imports {
    symbols: Vec<Symbol>,
    known: FxHashMap<Symbol, FuncRef>,
}

impl Imports {
    pub fn get(
        &mut self,
        function: &mut ir::Function,
        symbol: Symbol,
        signature: impl FnOnce() -> Signature,
    ) -> FuncRef {
        *self.known.entry(symbol).or_insert_with(|| {
            let name = function.declare_imported_user_function(UserExternalName::new(0, self.symbols.len() as u32));
            self.symbols.push(symbol);
            let signature = function.import_signature(signature());
            function.import_function(ExtFuncData {
                name: ExternalName::user(name),
                signature,
                colocated: true,
                patchable: false,
            })
        })
    }
}

impl Code {
    /// For a function that calls none, and has no frame.
    pub fn of_leaf(bytes: Vec<u8>) -> Code {
        Code { bytes, references: Vec::new(), frame_size: 0, checks_stack: false }
    }

    /// Compiles the context's function.
    pub fn of(context: &mut Context, imports: &Imports, isa: &Isa, effort: Effort) -> Result<Code, Unsupported> {
        match context
            .compile(isa.for_function(&context.func, effort), &mut ControlPlane::default())
            .map_err(|error| error.inner)
        {
            Ok(_) => {}
            Err(CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge) => return Err(Unsupported::TooLarge),
            Err(error) => panic!("{error:?} in {}", context.func),
        }
        let buffer = &context.compiled_code().expect("it has just been compiled").buffer;
        let references = buffer.relocs().iter().map(|relocation| {
            let FinalizedRelocTarget::ExternalName(ExternalName::User(name)) = relocation.target else {
                panic!("native code needs {:?}, which is not in the image", relocation.target)
            };
            let symbol = imports.symbols[context.func.params.user_named_funcs()[name].index as usize];
            Reference { at: relocation.offset as usize, kind: relocation.kind, addend: relocation.addend, symbol }
        });
        let frame_size = buffer.frame_layout().expect("every function has a frame").frame_to_fp_offset as usize;
        Ok(Code { bytes: buffer.data().to_vec(), references: references.collect(), frame_size, checks_stack: false })
    }
}

#[derive(Default)]
pub(crate) struct Linker {
    bytes: Vec<u8>,
    starts: FxHashMap<Symbol, usize>,
    references: Vec<Reference>,
    /// How many references are known not to miss a stub.
    checked: usize,
    pub largest_checked_frame: usize,
}

impl Linker {
    pub fn add(&mut self, symbol: Symbol, code: Code) {
        let start = self.bytes.len().next_multiple_of(FUNCTION_ALIGNMENT);
        if code.checks_stack {
            self.largest_checked_frame = self.largest_checked_frame.max(code.frame_size);
        }
        self.bytes.resize(start, 0);
        self.bytes.extend(code.bytes);
        self.starts.insert(symbol, start);
        self.references.extend(code.references.into_iter().map(|each| Reference { at: start + each.at, ..each }));
    }

    pub fn missing_stub(&mut self) -> Option<Stub> {
        loop {
            let symbol = self.references.get(self.checked)?.symbol;
            self.checked += 1;
            if let (Symbol::Stub(stub), false) = (symbol, self.starts.contains_key(&symbol)) {
                return Some(stub);
            }
        }
    }

    pub fn start(&self, symbol: Symbol) -> u32 {
        self.starts[&symbol] as u32
    }

    /// All that has been added so far.
    pub fn linked(&self) -> Result<Vec<u8>, Unsupported> {
        let mut bytes = self.bytes.clone();
        for &Reference { at, kind, addend, symbol } in &self.references {
            let distance = self.starts[&symbol] as i64 + addend - at as i64;
            let distance = i32::try_from(distance).map_err(|_| Unsupported::TooLarge)?;
            let field = bytes[at..].first_chunk_mut().expect("a reference lies within its function");
            *field = match kind {
                Reloc::X86CallPCRel4 => distance.to_le_bytes(),
                Reloc::Arm64Call if distance.unsigned_abs() >= 1 << 27 => return Err(Unsupported::TooLarge),
                Reloc::Arm64Call => (i32::from_le_bytes(*field) | (distance >> 2) & ((1 << 26) - 1)).to_le_bytes(),
                _ => panic!("a call needs the relocation {kind}"),
            };
        }
        Ok(bytes)
    }
}
