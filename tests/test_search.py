def test_each_visit_to_a_fixed_camera_is_a_moment(library, data):
    """Six people come in turn; their times are model-labelled."""
    found = library.search("a person", data / "footage/fixed-camera-people.mp4")
    for moments in sorted(found, key=lambda each: each.start), found.as_summary().moments:
        held = [[at for at in (12, 33, 60, 80, 105, 130) if each.start < at < each.end] for each in moments]
        assert held == [[12], [33], [60], [80], [105], [130]]
