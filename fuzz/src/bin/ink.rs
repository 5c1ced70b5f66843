#![no_main]
raconte_fuzz::target!(ink);
