package nats

import "time"

const (
	typeConsumer    = "datatier_nats_consumer"
	typeKVBucket    = "datatier_nats_kv_bucket"
	typeKVEntry     = "datatier_nats_kv_entry"
	typeObjectStore = "datatier_nats_object_store"
	typeStream      = "datatier_nats_stream"
)

const (
	attrBucket   = "bucket"
	attrKey      = "key"
	attrMetadata = "metadata"
	attrReplicas = "replicas"
	attrRevision = "revision"
	attrStorage  = "storage"
	attrStream   = "stream"
	attrSubjects = "subjects"
	attrValue    = "value"
)

// The server's limits and defaults.
const (
	maxDescriptionBytes = 4096
	maxHistory          = 64
	maxReplicas         = 5
	shortestPeriod      = 100 * time.Millisecond

	defaultAckWait         = 30 * time.Second
	defaultMaxWaiting      = 512
	defaultPriorityTimeout = 2 * time.Minute
)

// Values of a consumer's settings that decide what else applies.
const (
	ackAll         = "all"
	ackFlowControl = "flow_control"

	deliverAll            = "all"
	deliverLast           = "last"
	deliverLastPerSubject = "last_per_subject"
	deliverNew            = "new"
	deliverFromSequence   = "by_start_sequence"
	deliverFromTime       = "by_start_time"

	priorityNone        = "none"
	priorityPinned      = "pinned_client"
	priorityPrioritized = "prioritized"
)
