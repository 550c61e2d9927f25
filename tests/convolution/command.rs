//! `plan convolution`.
