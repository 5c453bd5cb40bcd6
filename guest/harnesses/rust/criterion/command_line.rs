// SPDX-License-Identifier: LGPL-2.1-or-later
//! Which benchmarks run, and how often.

use std::ffi::CString;
use std::os::raw::{c_char, c_int, c_void};
use std::{env, process, ptr};

/// Criterion's options that take the next word, which is then no filter.
const OPTIONS_WITH_VALUES: &str = "-b -c -s --baseline --baseline-lenient --color --colour --confidence-level \
    --format --load-baseline --measurement-time --noise-threshold --nresamples --output-format \
    --plotting-backend --profile-time --sample-size --save-baseline --significance-level --warm-up-time";

fn fail(message: String) -> ! {
    eprintln!("trmark: {message}");
    process::exit(1);
}

pub struct CommandLine {
    pub filter: Filter,
    pub lists: bool,
    pub iterations: u64,
}

impl Default for CommandLine {
    fn default() -> Self {
        let text = env::var("TRMARK_ITERATIONS").unwrap_or_else(|_| "1".into());
        match text.parse() {
            Ok(iterations @ 1..) => CommandLine { filter: Filter::All, lists: false, iterations },
            _ => fail(format!("TRMARK_ITERATIONS must be a number from 1 up, not '{text}'")),
        }
    }
}

impl CommandLine {
    pub fn read(&mut self) {
        let has = |option| env::args().any(|word| word == option);
        let mut words = env::args().skip(1);
        while let Some(word) = words.next() {
            if OPTIONS_WITH_VALUES.split(' ').any(|option| option == word) {
                words.next();
            } else if !word.starts_with('-') {
                self.filter =
                    if has("--exact") { Filter::Exact(word) } else { Filter::pattern(&word) };
            }
        }
        if has("--ignored") {
            self.filter = Filter::Nothing;
        }
        self.lists = has("--list");
    }
}

/// Room for any C library's `regex_t`. The regex crate would have to be fetched.
type Regex = [usize; 32];

const REG_EXTENDED: c_int = 1;

extern "C" {
    fn regcomp(regex: *mut Regex, pattern: *const c_char, flags: c_int) -> c_int;
    fn regexec(
        regex: *const Regex,
        text: *const c_char,
        n: usize,
        matches: *mut c_void,
        flags: c_int,
    ) -> c_int;
}

pub enum Filter {
    All,
    Nothing,
    Exact(String),
    Pattern(Box<Regex>),
}

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_else(|_| fail(format!("{text:?} holds a NUL")))
}

impl Filter {
    pub fn pattern(pattern: &str) -> Self {
        let mut regex = Box::new(Regex::default());
        // SAFETY: both pointers are good for the call. POSIX would take Perl's \d for a letter.
        if pattern.contains("\\d")
            || unsafe { regcomp(&mut *regex, c_string(pattern).as_ptr(), REG_EXTENDED) } != 0
        {
            fail(format!("the filter '{pattern}' is not a POSIX extended regular expression"));
        }
        Filter::Pattern(regex)
    }

    pub fn takes(&self, name: &str) -> bool {
        match self {
            Filter::All => true,
            Filter::Nothing => false,
            Filter::Exact(wanted) => wanted == name,
            // SAFETY: regcomp filled it in, and no matches are asked for.
            Filter::Pattern(regex) => unsafe {
                regexec(&**regex, c_string(name).as_ptr(), 0, ptr::null_mut(), 0) == 0
            },
        }
    }
}
