package rabbitmq

// Discard is messages that a change would cost.
type Discard struct {
	// Messages is how many, or 0 if that is not known.
	Messages int64
	// AtMost says that fewer may go, or none.
	AtMost bool
	// Place holds them now, as in `queue "jobs"`.
	Place string
	// Cause completes "because ...".
	Cause string
	// Remedy says in whole sentences how to make the change without the loss.
	Remedy string
}
