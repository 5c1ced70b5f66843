//! `raconte lsp`, through the protocol.
