//! One file for each style rule, with its check, its fix and its explanation. A new rule also takes a line in `RULES`.

mod ambiguous_name;
mod character_count_must_be_within_limit;
mod conditional_branches_must_differ;
mod input_output_must_be_slow;
mod is_true_is_not_needed;
mod member_count_should_not_exceed_limit;
mod member_is_private;
pub(crate) mod method_already_exists;
mod method_calls_itself_for_ever;
mod method_count_must_not_exceed_limit;
mod method_length_must_be_within_limit;
mod nesting_more_than_five_levels_is_not_allowed;
mod parameter_hides_member_use_different_name;
mod power_needs_brackets;
pub(crate) mod source_must_be_formatted;
mod test_must_call_its_own_method;
mod type_is_implied_by_name;
mod unreachable_code;
mod unused_member_must_be_removed;
mod unused_method_parameter_must_be_removed;
mod unused_method_variable_must_be_removed;
mod use_constant_here;
mod variable_declared_as_mutable_but_value_never_changed;
mod variable_hides_member_use_different_name;

use crate::explanation::Explanation;
use crate::review::Review;

pub(crate) struct Style {
    pub check: fn(&mut Review),
    pub explanation: Explanation,
}

pub(crate) static RULES: &[Style] = &[
    source_must_be_formatted::STYLE,
    character_count_must_be_within_limit::STYLE,
    method_length_must_be_within_limit::STYLE,
    nesting_more_than_five_levels_is_not_allowed::STYLE,
    method_count_must_not_exceed_limit::STYLE,
    member_count_should_not_exceed_limit::STYLE,
    unused_member_must_be_removed::STYLE,
    unused_method_variable_must_be_removed::STYLE,
    unused_method_parameter_must_be_removed::STYLE,
    variable_declared_as_mutable_but_value_never_changed::STYLE,
    use_constant_here::STYLE,
    variable_hides_member_use_different_name::STYLE,
    parameter_hides_member_use_different_name::STYLE,
    ambiguous_name::STYLE,
    member_is_private::STYLE,
    is_true_is_not_needed::STYLE,
    type_is_implied_by_name::STYLE,
    test_must_call_its_own_method::STYLE,
    input_output_must_be_slow::STYLE,
    power_needs_brackets::STYLE,
    conditional_branches_must_differ::STYLE,
    unreachable_code::STYLE,
    method_calls_itself_for_ever::STYLE,
    method_already_exists::STYLE,
];
