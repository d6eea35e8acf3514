//! The last results of a pure function of text.

use std::cell::RefCell;

/// Keeps two results, since a change is decided by reading the text before it and the text after it, by turns.
///
/// A result is found by the function's whole input, so it cannot go stale or reach a caller who lacks that input.
pub struct Recent<Setting, Output>(RefCell<[Option<(Setting, String, Output)>; 2]>);

impl<Setting, Output> Default for Recent<Setting, Output> {
    fn default() -> Self {
        Self(RefCell::new([None, None]))
    }
}

impl<Setting: Copy + PartialEq, Output: Clone> Recent<Setting, Output> {
    /// `read` cannot capture anything, so its result depends on these arguments alone.
    pub fn get(&self, setting: Setting, text: &str, read: fn(Setting, &str) -> Output) -> Output {
        let is_wanted = |kept: &&(Setting, String, Output)| kept.0 == setting && kept.1 == text;
        if let Some((.., output)) = self.0.borrow().iter().flatten().find(is_wanted) {
            return output.clone();
        }
        let output = read(setting, text);
        let [newer, older] = &mut *self.0.borrow_mut();
        *older = newer.replace((setting, text.to_owned(), output.clone()));
        output
    }
}

#[test]
fn only_the_same_setting_and_text_share_a_result_and_only_two_are_kept() {
    use std::rc::Rc;

    let recent = Recent::default();
    let repeat = |count, text| recent.get(count, text, |count, text| Rc::new(text.repeat(count)));
    let (first, second) = (repeat(1, "a"), repeat(2, "a"));
    assert_eq!([first.as_str(), &second], ["a", "aa"]);
    assert!(Rc::ptr_eq(&first, &repeat(1, "a")) && Rc::ptr_eq(&second, &repeat(2, "a")));
    assert_eq!(*repeat(2, "b"), "bb");
    assert!(!Rc::ptr_eq(&first, &repeat(1, "a")));
}
