package storage

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// folderMarker ends the name of the empty object that some Hadoop writers put beside a folder.
const folderMarker = "_$folder$"

func (s *s3Store) names(ctx context.Context, folder string) ([]string, error) {
	entries, err := s.list(ctx, folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names, err
}

func (s *s3Store) list(ctx context.Context, folder string) ([]Entry, error) {
	var entries []Entry
	var token *string
	for more := true; more; more = token != nil {
		err := s.request(ctx, folder, func(t *try) error {
			page, next, err := listPage(t, token)
			if err == nil {
				entries, token = append(entries, page...), next
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if _, key := splitObjectName(folder); len(entries) == 0 && key != "" {
		return nil, &fs.PathError{Op: "read", Path: s.describe(folder), Err: fs.ErrNotExist}
	}
	// The folder's own marker has no name.
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == "" || strings.HasSuffix(e.Name, folderMarker) })
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), nil
}

// listPage returns the token of the next page too, or nil after the last.
func listPage(t *try, token *string) (entries []Entry, next *string, err error) {
	prefix := strings.TrimPrefix(t.key+"/", "/")
	page, err := t.client.ListObjectsV2(t.ctx, &s3.ListObjectsV2Input{
		Bucket: &t.bucket, Prefix: &prefix, Delimiter: new("/"), ContinuationToken: token,
		// XML cannot hold every character of a key.
		EncodingType: types.EncodingTypeUrl,
	}, t.inRegion)
	if err != nil {
		return nil, nil, err
	}
	// The SDK takes an empty body, or any other XML, for an empty listing.
	if page.IsTruncated == nil {
		return nil, nil, brokenAnswer{errors.New("not a listing")}
	}
	if *page.IsTruncated {
		if next = page.NextContinuationToken; aws.ToString(next) == "" || *next == aws.ToString(token) {
			return nil, nil, brokenAnswer{errors.New("no next page")}
		}
	}
	for _, folder := range page.CommonPrefixes {
		entries = append(entries, Entry{Name: aws.ToString(folder.Prefix), IsDir: true})
	}
	for _, file := range page.Contents {
		entries = append(entries, Entry{Name: aws.ToString(file.Key), Size: aws.ToInt64(file.Size), version: aws.ToString(file.ETag)})
	}
	for i, entry := range entries {
		if page.EncodingType == types.EncodingTypeUrl {
			if entry.Name, err = url.QueryUnescape(entry.Name); err != nil {
				return nil, nil, brokenAnswer{err}
			}
		}
		name, isInside := strings.CutPrefix(entry.Name, prefix)
		if !isInside {
			return nil, nil, brokenAnswer{errors.New("a key of another folder")}
		}
		entries[i].Name = strings.TrimSuffix(name, "/")
	}
	return entries, next, nil
}
