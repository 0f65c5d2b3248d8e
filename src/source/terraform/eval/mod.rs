//! Works out, from the `.tf` files, what a plan calls "(known after apply)".
//!
//! It evaluates only the expressions that are asked for, and takes from the plan every value that
//! the plan knows. It runs no program.
//!
//! - A *frame* is one instance of a module. A *scope* is a frame with the variables of the `for`
//!   expressions and `dynamic` blocks around an expression.
//! - A *placeholder* stands in a string for an id that the provider picks, such as a key's. It is not
//!   empty and holds no wildcard.
//! - A *gap* is a part that could be anything at all, such as the result of a provider's function.
//! - An *obstacle* is what stopped a whole evaluation: an expression, its line, and the reason.
//! - A *prediction* is a value that the provider will compute by a known rule, such as a queue's ARN.
//!
//! For example, `"${aws_s3_bucket.logs.arn}/*"` is unknown in the plan that creates the bucket. The
//! bucket's name is known, so its ARN is predicted, and the result is `arn:aws:s3:::logs/*`.

mod collections;
mod document;
mod encodings;
mod evaluator;
mod expressions;
mod functions;
mod inputs;
mod json_syntax;
mod matching;
mod modules;
mod networks;
mod open_texts;
mod places;
mod predictions;
mod resources;
mod scope;
mod sources;
mod texts;
mod times;
mod value;
mod workspace;

pub use evaluator::{ANYTHING, Evaluated, Evaluator, Obstacle};
pub use predictions::some_account;
pub use sources::{Trouble, files_in};
