"""Work that must outlive a crash: rows written with their record, and what drains them."""
