//! Takes the place of `compilation` without Cranelift, where no computer is supported.

use strict_runtime::native::{Image, LateCode, LoadedCode};

use crate::{FunctionId, Mode, Processor, Source, Unsupported};

pub enum Compilation {}

impl Compilation {
    pub fn new(_: &mut dyn Source, _: &[FunctionId], _: Mode, _: Processor) -> Result<Compilation, Unsupported> {
        Err(Unsupported::Computer)
    }

    pub fn features(_: Processor) -> Option<Vec<&'static str>> {
        None
    }

    pub fn take_image(&mut self) -> Result<Image, Unsupported> {
        match *self {}
    }

    pub fn is_whole(&self) -> bool {
        match *self {}
    }

    pub(crate) fn complete(&mut self) -> Result<(), Unsupported> {
        match *self {}
    }

    pub fn late_code(self, _: &LateCode) -> Option<LoadedCode> {
        match self {}
    }
}
