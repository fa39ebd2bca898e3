package nats

import (
	"context"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
)

// inOrigins finds the messages that an origin with interest retention holds until this stream has copied them.
// The server deletes or narrows its consumer there when a mirror or a source goes or changes.
func (s storeChange) inOrigins(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	var losses []framework.Loss
	origins, before := feedsOf(s.stream.Config)
	_, after := feedsOf(s.planned)
	for _, origin := range origins {
		old, kept := before[origin], after[origin]
		if !slices.ContainsFunc(old, func(feed nats.Source) bool { return !hasFeed(kept, feed) }) {
			continue
		}
		var filters []string
		if !origin.repeated && len(kept) > 0 {
			// Only an origin that is named once keeps its consumer through a change.
			filters = kept[0].Filters()
		}
		tally, err := c.CountUncopied(ctx, s.stream, old[0], filters)
		if err != nil {
			return nil, err
		}
		which := fmt.Sprintf("not yet copied from stream %q", origin.name)
		if origin.api != "" {
			which += " at " + origin.api
		}
		which += ", which keeps them only while a consumer is waiting"
		losses = append(losses, s.loss(originAttribute(s.stream.Config), tally, which, "Let the copy catch up first.")...)
	}
	return losses, nil
}

// originKey has what the server names its consumer in an origin by. If any of it changes, that consumer is deleted.
type originKey struct {
	name, api string
	mirrored  bool
	// repeated says that another source has the same name, in whichever account or domain.
	repeated bool
}

// feedsOf groups the mirror or the sources whose consumer the server makes and deletes itself.
func feedsOf(config nats.StreamConfig) (inOrder []originKey, byOrigin map[originKey][]nats.Source) {
	uses := map[string]int{}
	for _, source := range config.Origins() {
		uses[source.Name]++
	}
	byOrigin = map[originKey][]nats.Source{}
	for _, source := range config.Origins() {
		if source.Consumer != nil {
			continue
		}
		key := originKey{
			name: source.Name, api: source.API(), mirrored: config.Mirror != nil, repeated: uses[source.Name] > 1,
		}
		if byOrigin[key] == nil {
			inOrder = append(inOrder, key)
		}
		byOrigin[key] = append(byOrigin[key], source)
	}
	return inOrder, byOrigin
}

func hasFeed(feeds []nats.Source, wanted nats.Source) bool {
	return slices.ContainsFunc(feeds, func(feed nats.Source) bool {
		return feed.FilterSubject == wanted.FilterSubject && slices.Equal(feed.Transforms, wanted.Transforms)
	})
}
