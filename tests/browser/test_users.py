"""Several users on one server, and one user's earlier runs."""

from benchmarks.load import expected_genes, find_genes_at_once, simulated_files


def test_users_at_once_get_their_own_results_and_their_own_earlier_runs(new_dashboard, server, tmp_path):
    studies = [simulated_files(tmp_path, seed, 200, 20 + 2 * seed) for seed in range(3)]
    expected = [expected_genes(files) for files in studies]
    first, second = new_dashboard(server.url), new_dashboard(server.url)

    assert find_genes_at_once([first, second], studies[:2]) == expected[:2]

    first.go("Data")
    assert find_genes_at_once([first], studies[2:]) == expected[2:]
    first.click("Earlier runs")
    assert "Genes on both lists" in first.page.get_by_role("dialog").inner_text()
    first.click("Go back to run 1")
    assert first.download_table("genes") == expected[0]

    second.reload()
    assert "Earlier runs" not in second.sidebar()

    first.go("Export")
    first.click("Close this workspace")
    first.click("Remove them now")
    assert first.sidebar() == "No study is loaded."
    assert second.download_table("genes") == expected[1]
