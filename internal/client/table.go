package client

// Query is one SQL statement of the user's that only reads.
type Query struct {
	Database, Statement string
	// Parameters are bound as text. nil is NULL.
	Parameters []*string
	// MaxRows is the most rows to read. The rest are left on the server.
	MaxRows int
}

// Table is a query's result, in the server's text form. nil is NULL.
type Table struct {
	Columns []string
	Rows    [][]*string
}
