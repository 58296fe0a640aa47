//! Makes each record, box and full list of literals while compiling, as an immortal object of the image.

use strict_runtime::Representation::Counted;
use strict_runtime::{Header, Kind};
use strict_runtime::{Placement, Primitive, Shape, ShapeId, Statics, Storage, UNSET_OBJECT, Word, offset};

use crate::graph::GraphId;
use crate::module::Module;
use crate::operation::Operation;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics, shapes) = (&mut module.graphs[id.index()], &mut module.statics, &module.shapes);
    let mut has_changed = false;
    for value in graph.all_nodes().collect::<Vec<_>>() {
        let node = &graph[value];
        let header = match node.operation {
            Operation::Record(header) => header,
            Operation::List { capacity, element } if capacity as usize == node.inputs.len() => {
                Header::new(Kind::list_of(element), 0, 0)
            }
            Operation::FlatList { capacity, elements, ref places }
                if usize::from(capacity) * places.len() == node.inputs.len() =>
            {
                if let Some(parts) = graph.static_words(&node.inputs).filter(|parts| !parts.is_empty()) {
                    let list = statics.add_flat_list(elements, &packed(elements, places, &parts));
                    let object = graph.literal(Operation::Static(list), Counted);
                    graph.replace(value, object);
                    has_changed = true;
                }
                continue;
            }
            ref operation if operation.primitive() == Some(Primitive::ListFlattened) => {
                if let Some(&[list, shape]) = graph.static_words(&node.inputs).as_deref()
                    && let Some(flat) = flattened(statics, shapes, list as u32, ShapeId(shape as u32))
                {
                    let object = graph.literal(Operation::Static(flat), Counted);
                    graph.replace(value, object);
                    has_changed = true;
                }
                continue;
            }
            _ => continue,
        };
        if let Some(content) = graph.static_words(&node.inputs) {
            let object = graph.literal(Operation::Static(statics.add_object(header, &content)), Counted);
            graph.replace(value, object);
            has_changed = true;
        }
    }
    has_changed
}

/// The bytes for the inputs of a `FlatList`, among which whole Numbers are integers.
fn packed(elements: Placement, places: &[Placement], parts: &[Word]) -> Vec<u8> {
    let mut bytes = vec![0; parts.len() / places.len() * usize::from(elements.stride)];
    for (bytes, parts) in bytes.chunks_exact_mut(elements.stride.into()).zip(parts.chunks(places.len())) {
        for (place, &part) in places.iter().zip(parts) {
            let word = if place.storage.bounds().is_some() { (part as i64 as f64).to_bits() } else { part };
            place.storage.write(&mut bytes[place.offset.into()..], word);
        }
    }
    bytes
}

/// The flat list for a list of words, both among the statics.
fn flattened(statics: &mut Statics, shapes: &[(ShapeId, Shape)], list: u32, shape: ShapeId) -> Option<u32> {
    let &Shape::List { element, flat: Some(place), .. } = find(shapes, shape) else { return None };
    let mut bytes = vec![0; statics.length(list) * usize::from(place.stride)];
    for (position, bytes) in bytes.chunks_exact_mut(place.stride.into()).enumerate() {
        write(statics, shapes, bytes, place.storage, (statics.element(list, position, Placement::WORD), element))?;
    }
    Some(statics.add_flat_list(place, &bytes))
}

/// Gives nothing for a record that is unset.
fn write(
    statics: &Statics,
    shapes: &[(ShapeId, Shape)],
    bytes: &mut [u8],
    storage: Storage,
    (word, shape): (Word, ShapeId),
) -> Option<()> {
    let (Storage::Record, Shape::Record(record)) = (storage, find(shapes, shape)) else {
        storage.write(bytes, word);
        return Some(());
    };
    let object = u32::try_from(word).ok().filter(|_| word > UNSET_OBJECT)?;
    for field in &record.fields {
        let member =
            if record.transparent { word } else { statics.word(object, offset::FIELDS + 8 * field.slot as usize) };
        write(statics, shapes, &mut bytes[field.offset.into()..], field.storage, (member, field.shape))?;
    }
    Some(())
}

fn find(shapes: &[(ShapeId, Shape)], id: ShapeId) -> &Shape {
    &shapes[shapes.binary_search_by_key(&id, |&(id, _)| id).expect("a module has the shapes that it names")].1
}
